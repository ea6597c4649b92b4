# Optional. Once a day, has the gate look for changes that send no event, such as a merge in another repository.
# Each run costs two jobs: about 60 minutes a month in a private repository. In a public one, GitHub turns off a
# scheduled workflow after 60 quiet days, which is why the schedule is not in the gate's own workflow.
name: iffgate sweep

on:
  schedule:
    - cron: "17 5 * * *"

permissions: {}

jobs:
  sweep:
    name: Start the gate
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write # to start the gate's workflow
    steps:
      # With the one-step set-up, name iffgate-follow-up.yml here.
      - run: gh workflow run iffgate.yml --repo "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
