# Counterexamples. One job has the model's key and runs no code; the other runs the code and has no key.
# The gate then judges what the tests showed. A fork has no secrets, so its change is not challenged.
name: iffgate challenge

on:
  pull_request:
  merge_group:

permissions: {}

jobs:
  propose:
    name: Propose tests
    if: github.event.pull_request.head.repo.id == github.event.repository.id && github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # the diff and the policy
      issues: read # the task
      pull-requests: read # the description
    steps:
      - id: propose
        uses: OWNER/iffgate@v1 # zizmor: ignore[unpinned-uses] pin it to a commit if you pin your other actions
        with:
          challenge: propose
          __MODEL__
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: iffgate-challenges
          path: ${{ steps.propose.outputs.challenge-tests }}
          overwrite: true

  run:
    name: Run the tests
    needs: propose
    if: ${{ !cancelled() }}
    __JOB__
    permissions:
      contents: read
    steps:
      __SETUP__
      - if: needs.propose.result == 'success'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: iffgate-challenges
          path: ${{ runner.temp }}/challenges
      - uses: OWNER/iffgate/run@v1 # zizmor: ignore[unpinned-uses] pin it to a commit if you pin your other actions
        with:
          challenge-tests: ${{ needs.propose.result == 'success' && format('{0}/challenges/iffgate-challenges.json', runner.temp) || '' }}
