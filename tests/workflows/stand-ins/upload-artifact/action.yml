name: stand-in
description: Copies one file to the folder that the test serves artifacts from.
inputs:
  name: {description: as in the real action}
  path: {description: as in the real action}
  overwrite: {description: as in the real action}
runs:
  using: composite
  steps:
    - id: step
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        WHERE: ${{ inputs.path }}
      run: |
        mkdir -p "$TEST_ARTIFACTS/$NAME"
        cp "$WHERE" "$TEST_ARTIFACTS/$NAME/"
