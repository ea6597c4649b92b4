name: stand-in
description: Fetches the event's commit at depth 1.
inputs:
  persist-credentials: {description: as in the real action}
runs:
  using: composite
  steps:
    - id: step
      shell: bash
      env:
        TOKEN: ${{ github.token }}
      run: |
        git init --quiet .
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        header="Authorization: basic $(printf 'x-access-token:%s' "$TOKEN" | base64)"
        git -c http.extraheader="$header" fetch --quiet --depth=1 origin "$GITHUB_SHA"
        git checkout --quiet FETCH_HEAD
