# For the one-step set-up: applies approvals, accepts and dependencies to the verdict that the step recorded.
name: iffgate follow-up

on: # zizmor: ignore[dangerous-triggers] comments are read as data; nothing is checked out or run
  pull_request:
    types: [edited, labeled, unlabeled, ready_for_review, closed]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment:
  issues:
    types: [edited, closed, reopened]
  workflow_dispatch:

permissions: {}

jobs:
  follow-up:
    name: Follow up
    # A skipped job costs nothing. This skips comments that are no person's /iffgate command, and reviews that
    # neither approve nor request changes.
    if: >-
      (github.event_name != 'issue_comment' || (github.event.issue.pull_request && github.event.comment.user.type != 'Bot'
        && (contains(github.event.comment.body, '/iffgate') || contains(github.event.changes.body.from, '/iffgate'))))
      && github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: iffgate-${{ github.event.pull_request.number || github.event.issue.number || 'sweep' }}
    permissions:
      checks: write # the report, and the record that later runs read
      contents: read # the policy
      issues: read # the task
      pull-requests: write # the comment and the review request
      statuses: write # the status to require
    steps:
      - uses: OWNER/iffgate@v1 # zizmor: ignore[unpinned-uses] pin it to a commit if you pin your other actions
