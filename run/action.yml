name: iffgate run
description: Runs the project's commands and the proof runs, and uploads what they showed for the gate to judge.

inputs:
  prove:
    description: "`false` runs the commands alone, without the proof runs."
    default: "true"
  whole-suite:
    description: "`true` stands in for the job's own test step: it runs every test, on pushes too, and fails if one does."
    default: "false"
  challenge-tests:
    description: A file of challenge tests to run as well.
  config:
    description: The policy's path on the target branch, if it is not `.github/iffgate.yml`.
  artifact:
    description: The name of the artifact that holds `evidence.json`. Empty uploads nothing.
    default: iffgate-evidence
  github-token:
    description: A token that can read the repository. Only the step that fetches its history sees it.
    default: ${{ github.token }}

outputs:
  evidence:
    description: The path of the evidence file.
    value: ${{ steps.run.outputs.evidence }}

runs:
  using: composite
  steps:
    - id: fetch
      name: Fetch the change and its base
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_sha }}
        HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        TOKEN: ${{ inputs.github-token }}
        WHOLE_SUITE: ${{ inputs.whole-suite }}
      run: |
        if [ "$GITHUB_EVENT_NAME" = pull_request_target ]; then
          echo "::error::Under pull_request_target, the change's code would run with the default branch's secrets and caches. Use pull_request."
          exit 2
        fi
        if [ -z "$BASE" ] || [ -z "$HEAD" ]; then
          if [ "$WHOLE_SUITE" = true ]; then
            printf 'base=%s\nhead=%s\n' "$GITHUB_SHA" "$GITHUB_SHA" >> "$GITHUB_OUTPUT"
          else
            echo "This event has no change to run: use pull_request or merge_group."
          fi
          exit 0
        fi
        # The empty value drops a header that the checkout stored, since the server refuses two.
        export GIT_CONFIG_COUNT=2 GIT_CONFIG_VALUE_0=""
        export GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_KEY_1="http.$GITHUB_SERVER_URL/.extraheader"
        GIT_CONFIG_VALUE_1="Authorization: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
        export GIT_CONFIG_VALUE_1
        options=(--quiet --no-tags --no-recurse-submodules)
        [ "$(git rev-parse --is-shallow-repository)" = false ] || options+=(--unshallow)
        [ "$GITHUB_EVENT_NAME" = merge_group ] || BASE="refs/heads/$BASE"
        git fetch "${options[@]}" origin "+$BASE:refs/iffgate/base" "$HEAD"
        echo "base=$(git rev-parse refs/iffgate/base)" >> "$GITHUB_OUTPUT"
        echo "head=$HEAD" >> "$GITHUB_OUTPUT"

    - id: cached
      name: Install iffgate from this runner's cache
      if: steps.fetch.outputs.head
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../native/install.sh"

    - id: restore
      name: Restore iffgate's wheels
      if: ${{ steps.fetch.outputs.head && !steps.cached.outputs.python }}
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.cached.outputs.key }}
        path: ${{ steps.cached.outputs.wheels }}

    - id: install
      name: Install iffgate
      if: ${{ steps.fetch.outputs.head && !steps.cached.outputs.python }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../native/install.sh" --download

    - name: Save iffgate's wheels
      if: steps.install.outputs.python && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.cached.outputs.key }}
        path: ${{ steps.cached.outputs.wheels }}

    # GitHub's Ubuntu runners lack the sandbox, and forbid the namespaces that it needs. They are discarded after the job.
    - name: Install the sandbox for challenge tests
      if: steps.fetch.outputs.head && inputs.challenge-tests && runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        command -v bwrap > /dev/null || { sudo -n apt-get update -qq && sudo -n apt-get install -qq --yes bubblewrap; } \
          || echo "::warning::The sandbox could not be installed, so challenge tests run without one."
        sudo -n sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0 || true

    - id: run
      name: Run the project's commands
      if: steps.fetch.outputs.head
      shell: bash
      env:
        IFFGATE_PYTHON: ${{ steps.cached.outputs.python || steps.install.outputs.python }}
        IFFGATE_BASE: ${{ steps.fetch.outputs.base }}
        IFFGATE_HEAD: ${{ steps.fetch.outputs.head }}
        IFFGATE_MODE: ${{ (inputs.prove == 'false' || steps.fetch.outputs.base == steps.fetch.outputs.head) && '--run' || '--prove' }}
        IFFGATE_POLICY: ${{ inputs.config }}
        IFFGATE_WHOLE_SUITE: ${{ inputs.whole-suite }}
        IFFGATE_CHALLENGES: ${{ inputs.challenge-tests }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/iffgate-XXXXXX")
        options=("$IFFGATE_MODE" --keep-going --base "$IFFGATE_BASE" --head "$IFFGATE_HEAD")
        if [ -n "$IFFGATE_POLICY" ]; then
          git cat-file blob "$IFFGATE_BASE:$IFFGATE_POLICY" > "$folder/policy.yml"
          options+=(--config "$folder/policy.yml")
        fi
        [ "$IFFGATE_WHOLE_SUITE" != true ] || options+=(--whole-suite)
        [ -z "$IFFGATE_CHALLENGES" ] || options+=(--challenge-tests "$IFFGATE_CHALLENGES")
        # The verdict is the gate's to give, with the task in hand. This step fails only without evidence.
        "$IFFGATE_PYTHON" -I -m iffgate check "${options[@]}" --save-evidence "$folder/evidence.json" \
          || [ -s "$folder/evidence.json" ]
        echo "evidence=$folder/evidence.json" >> "$GITHUB_OUTPUT"

    - name: Upload the evidence
      if: steps.run.outputs.evidence && inputs.artifact && steps.fetch.outputs.base != steps.fetch.outputs.head
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.evidence }}
        overwrite: true

    - name: Fail if a test failed
      if: steps.run.outputs.evidence && inputs.whole-suite == 'true'
      shell: bash
      env:
        IFFGATE_PYTHON: ${{ steps.cached.outputs.python || steps.install.outputs.python }}
        IFFGATE_EVIDENCE: ${{ steps.run.outputs.evidence }}
      run: '"$IFFGATE_PYTHON" -I -m iffgate.github.whole_suite "$IFFGATE_EVIDENCE"'
