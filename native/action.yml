name: iffgate native
description: The iffgate merge gate with no container, for macOS, slim and self-hosted runners.

inputs:
  tests:
    description: Test reports, one glob a line. In a workflow of its own, a glob matches `artifact-name/path`.
  lint:
    description: Lint and type reports, one glob a line.
  coverage:
    description: Coverage reports, one glob a line.
  base-tests:
    description: Test reports of the base. By default they come from the target branch's own run.
  base-lint:
    description: Lint reports of the base. By default they come from the target branch's own run.
  evidence:
    description: The evidence file that the `run` action wrote.
  github-token:
    description: The workflow's token, or that of a GitHub App.
    default: ${{ github.token }}
  config:
    description: The policy's path on the target branch, if it is not `.github/iffgate.yml`.
  name:
    description: The name of the commit status. Give each gate of a repository its own.
    default: iffgate
  model:
    description: A model to ask last, as `PROVIDER:NAME`.
  model-url:
    description: The address of the model's server.
  model-key:
    description: The key for the model's server.
  challenge:
    description: "`propose` only has the model write challenge tests. `judge` judges their results in `evidence`."
  job-status:
    description: Leave it unset. It tells the gate whether an earlier step of this job failed.
    default: ${{ job.status }}

outputs:
  verdict:
    description: "`YES`, `NO`, `MAYBE` or `IFF`. Empty where the run judged no single change."
    value: ${{ steps.gate.outputs.verdict }}
  reason:
    description: The verdict's reason, in one line.
    value: ${{ steps.gate.outputs.reason }}
  result:
    description: The path of the result as JSON.
    value: ${{ steps.gate.outputs.result }}
  challenge-tests:
    description: "With `challenge: propose`, the path of the file of tests."
    value: ${{ steps.gate.outputs.challenge-tests }}

runs:
  using: composite
  steps:
    - id: cached
      name: Install iffgate from this runner's cache
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../native/install.sh"

    - id: restore
      name: Restore iffgate's wheels
      if: ${{ !steps.cached.outputs.python }}
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.cached.outputs.key }}
        path: ${{ steps.cached.outputs.wheels }}

    - id: install
      name: Install iffgate
      if: ${{ !steps.cached.outputs.python }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../native/install.sh" --download

    - name: Save iffgate's wheels
      if: steps.install.outputs.python && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.cached.outputs.key }}
        path: ${{ steps.cached.outputs.wheels }}

    - id: gate
      name: Run the gate
      shell: bash
      env:
        IFFGATE_PYTHON: ${{ steps.cached.outputs.python || steps.install.outputs.python }}
        INPUT_TESTS: ${{ inputs.tests }}
        INPUT_LINT: ${{ inputs.lint }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_BASE_TESTS: ${{ inputs.base-tests }}
        INPUT_BASE_LINT: ${{ inputs.base-lint }}
        INPUT_EVIDENCE: ${{ inputs.evidence }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MODEL_URL: ${{ inputs.model-url }}
        INPUT_MODEL_KEY: ${{ inputs.model-key }}
        INPUT_CHALLENGE: ${{ inputs.challenge }}
        INPUT_JOB_STATUS: ${{ inputs.job-status }}
      # -I keeps a pull request's files off the import path.
      run: '"$IFFGATE_PYTHON" -I -m iffgate github'
