# Does nothing. Its end wakes the gate, which has the write token that a run for a fork lacks.
name: iffgate relay

on:
  pull_request:
    types: [opened, synchronize, reopened, closed, edited, labeled, unlabeled, ready_for_review]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions: {}

jobs:
  relay:
    name: Wake the gate
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
