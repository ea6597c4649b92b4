# Releases the version in src/iffgate/__init__.py. Start it by hand, on the default branch. It needs:
# - the variable IMAGE_REGISTRY, set to the host of GitHub's container registry;
# - an environment `release`, which PyPI knows as a trusted publisher.
# A new image is private. The first time, make it public when `check-image` fails, and rerun the failed jobs.
name: release

on:
  workflow_dispatch:

permissions: {}

concurrency: release

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # with the tags
      - id: version
        name: Check that this version can be released
        env:
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
        run: |
          : "${REGISTRY:?set the variable IMAGE_REGISTRY}"
          [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ] || { echo "::error::Release from $DEFAULT_BRANCH."; exit 1; }
          version=$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' src/iffgate/__init__.py)
          [ -z "$(git tag --list "v${version:?}")" ] || { echo "::error::$version is already released."; exit 1; }
          echo "version=$version" >> "$GITHUB_OUTPUT"
      - name: Install actionlint
        run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
        env:
          GOBIN: ${{ github.workspace }}/.tools/bin
      - name: Test
        run: ./dev lint && ./dev test
      - name: Build the wheel
        run: |
          # `iffgate init` takes the action's address from here.
          printf '\n[project.urls]\nSource = "%s"\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" >> pyproject.toml
          .venv/bin/python -m hatchling build
      - name: Check the wheel
        env:
          VERSION: ${{ steps.version.outputs.version }}
        run: |
          python3 -m venv "$RUNNER_TEMP/twine"
          "$RUNNER_TEMP/twine/bin/pip" install --quiet twine==7.0.0 # the one inside the publish action
          "$RUNNER_TEMP/twine/bin/twine" check --strict dist/*
          python3 -m venv "$RUNNER_TEMP/wheel"
          "$RUNNER_TEMP/wheel/bin/pip" install --quiet dist/*.whl
          [ "$("$RUNNER_TEMP/wheel/bin/iffgate" --version)" = "iffgate $VERSION" ]
          "$RUNNER_TEMP/wheel/bin/iffgate" demo
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist/
          overwrite: true

  image:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: release
    permissions:
      contents: read
      packages: write # to push the image
    outputs:
      image: ${{ steps.push.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@96fe6ef7f33517b61c61be40b68a1882f3264fb8 # v4.2.0
        with:
          cache-image: false
      - uses: docker/setup-buildx-action@bb05f3f5519dd87d3ba754cc423b652a5edd6d2c # v4.2.0
        with:
          cache-binary: false
      - id: push
        name: Build and push the image
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          TOKEN: ${{ github.token }}
          VERSION: ${{ needs.build.outputs.version }}
        run: |
          image="$REGISTRY/${GITHUB_REPOSITORY,,}"
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx build --platform linux/amd64,linux/arm64 --push --tag "$image:v$VERSION" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --metadata-file "$RUNNER_TEMP/image.json" .
          digest=$(jq --exit-status --raw-output '."containerimage.digest"' "$RUNNER_TEMP/image.json")
          echo "image=$image@$digest" >> "$GITHUB_OUTPUT"

  # With no login, as a user's job pulls it.
  check-image:
    needs: [build, image]
    strategy:
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    env:
      IMAGE: ${{ needs.image.outputs.image }}
      VERSION: ${{ needs.build.outputs.version }}
    steps:
      - name: Run the image
        run: |
          docker pull "$IMAGE" || { echo "::error::Make the package public, then rerun the failed jobs."; exit 1; }
          [ "$(docker run --rm --entrypoint python "$IMAGE" -I -m iffgate --version)" = "iffgate $VERSION" ]
          docker run --rm --entrypoint python "$IMAGE" -I -c 'import iffgate.github.events'
          docker run --rm --entrypoint python "$IMAGE" -I -m iffgate demo

  wheel:
    needs: check-image
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      id-token: write # trusted publishing: no stored token
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist/
      - uses: pypa/gh-action-pypi-publish@dc37677b2e1c63e2034f94d8a5b11f265b73ba33 # v1.14.2
        with:
          skip-existing: true # so that a rerun can finish a release

  # The commit that names the image is on no branch, so the default branch goes on building from the Dockerfile.
  tag:
    needs: [build, image, wheel]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      contents: write # the tags and the release
    env:
      VERSION: ${{ needs.build.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true # to push the tags
          fetch-depth: 0
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist/
      - name: Tag the commit that names the image
        env:
          IMAGE: ${{ needs.image.outputs.image }}
        run: |
          [[ "$IMAGE" =~ @sha256:[0-9a-f]{64}$ ]] || { echo "::error::The image has no digest."; exit 1; }
          if [ -z "$(git tag --list "v$VERSION")" ]; then
            git checkout --quiet --detach
            sed -i "s|^  image: Dockerfile.*|  image: docker://$IMAGE|" action.yml
            git -c user.name=iffgate -c user.email= commit --quiet --message "Release $VERSION" action.yml
            git tag "v$VERSION"
            git push origin "v$VERSION"
          fi
          git show "v$VERSION:action.yml" | grep --line-regexp --fixed-strings "  image: docker://$IMAGE"
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release view "v$VERSION" || gh release create "v$VERSION" dist/* --verify-tag --generate-notes
      - name: Move the major tag
        run: git push --force origin "refs/tags/v$VERSION:refs/tags/v${VERSION%%.*}"
