name: iffgate run
description: Runs the project's commands and the proof runs, and uploads what they showed for the gate to judge.

inputs:
  prove:
    description: "`false` runs the commands alone, without the proof runs."
    default: "true"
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
      run: |
        if [ -z "$BASE" ] || [ -z "$HEAD" ]; then
          echo "This event has no change to run: use pull_request or merge_group."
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

    # In an environment of its own: the project's Python and PATH stay as the job set them up.
    - id: install
      name: Install iffgate
      if: steps.fetch.outputs.head
      shell: bash
      run: |
        for python in python3 /usr/bin/python3 "$RUNNER_TOOL_CACHE"/Python/3.*/*/bin/python3 ""; do
          [ -n "$python" ] || { echo "::error::iffgate needs Python 3.11 or later on this runner"; exit 2; }
          "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -I -m venv "$RUNNER_TEMP/iffgate"
        "$RUNNER_TEMP/iffgate/bin/python" -I -m pip install --quiet --disable-pip-version-check --only-binary=:all: \
          --requirement "$GITHUB_ACTION_PATH/../requirements.txt" "$GITHUB_ACTION_PATH/.."

    - id: run
      name: Run the project's commands
      if: steps.fetch.outputs.head
      shell: bash
      env:
        IFFGATE_BASE: ${{ steps.fetch.outputs.base }}
        IFFGATE_HEAD: ${{ steps.fetch.outputs.head }}
        IFFGATE_MODE: ${{ inputs.prove == 'false' && '--run' || '--prove' }}
        IFFGATE_POLICY: ${{ inputs.config }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/iffgate-XXXXXX")
        options=("$IFFGATE_MODE" --keep-going --base "$IFFGATE_BASE" --head "$IFFGATE_HEAD")
        if [ -n "$IFFGATE_POLICY" ]; then
          git cat-file blob "$IFFGATE_BASE:$IFFGATE_POLICY" > "$folder/policy.yml"
          options+=(--config "$folder/policy.yml")
        fi
        # The verdict is the gate's to give, with the task in hand. This step fails only without evidence.
        "$RUNNER_TEMP/iffgate/bin/python" -I -m iffgate check "${options[@]}" --save-evidence "$folder/evidence.json" \
          || [ -s "$folder/evidence.json" ]
        echo "evidence=$folder/evidence.json" >> "$GITHUB_OUTPUT"

    - name: Upload the evidence
      if: steps.run.outputs.evidence && inputs.artifact
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.evidence }}
        overwrite: true
