name: stand-in
description: Saves a folder under its key.
inputs:
  key: {description: as in the real action}
  path: {description: as in the real action}
runs:
  using: composite
  steps:
    - id: step
      shell: bash
      env:
        KEY: ${{ inputs.key }}
        WHERE: ${{ inputs.path }}
      run: |
        mkdir -p "$TEST_CACHE"
        cp -R "$WHERE" "$TEST_CACHE/$KEY"
