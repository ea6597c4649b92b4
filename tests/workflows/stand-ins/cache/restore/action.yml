name: stand-in
description: Copies a folder back, if it was saved.
inputs:
  key: {description: as in the real action}
  path: {description: as in the real action}
outputs:
  cache-hit:
    description: as in the real action
    value: ${{ steps.step.outputs.cache-hit }}
runs:
  using: composite
  steps:
    - id: step
      shell: bash
      env:
        KEY: ${{ inputs.key }}
        WHERE: ${{ inputs.path }}
      run: |
        [ -d "$TEST_CACHE/$KEY" ] || exit 0
        cp -R "$TEST_CACHE/$KEY/." "$WHERE"
        echo cache-hit=true >> "$GITHUB_OUTPUT"
