# Wakes the gate, which has the write token that a run for a fork lacks. Its job is always skipped, so it is free.
name: iffgate relay
run-name: "iffgate relay: ${{ github.event.action }} ${{ github.event.review.state }}"

on:
  pull_request:
    # `synchronize` is needed only if a filter can keep your CI from running on a push.
    types: [opened, synchronize, reopened, closed, edited, labeled, unlabeled, ready_for_review]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions: {}

jobs:
  relay:
    name: Wake the gate
    if: github.event_name == 'never'
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
