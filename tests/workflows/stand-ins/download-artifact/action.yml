name: stand-in
description: Copies an artifact back.
inputs:
  name: {description: as in the real action}
  path: {description: as in the real action}
runs:
  using: composite
  steps:
    - id: step
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        WHERE: ${{ inputs.path }}
      run: |
        mkdir -p "$WHERE"
        cp "$TEST_ARTIFACTS/$NAME"/* "$WHERE/"
