name: iffgate
description: "The merge gate for pull requests from coding agents: YES, NO, MAYBE or IFF, on evidence."
branding:
  icon: git-merge
  color: green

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
  reason:
    description: The verdict's reason, in one line.
  result:
    description: The path of the result as JSON.
  challenge-tests:
    description: "With `challenge: propose`, the path of the file of tests."

runs:
  using: docker
  image: Dockerfile # a release's tag names the published image here
