name: ci

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  push:
    branches: [main]

permissions: {}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: ${{ matrix.python }}
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
        env:
          GOBIN: ${{ github.workspace }}/.tools/bin
      - run: ./dev lint
      - run: ./dev workflows syntax
      - run: ./dev test --junitxml=junit.xml
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: reports-${{ matrix.python }}
          path: junit.xml
          overwrite: true

  # Builds this commit's image, and has it judge this commit.
  gate:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      checks: write
      contents: read
      issues: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: reports-*
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not know the `$/` form
        if: ${{ !cancelled() }}
        with:
          tests: reports-*/junit.xml

  native:
    runs-on: macos-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: install
        run: bash native/install.sh --download
      - run: '"$IFFGATE_PYTHON" -I -m iffgate demo'
        env:
          IFFGATE_PYTHON: ${{ steps.install.outputs.python }}
