# The gate. It runs from the default branch, and neither checks out nor runs a pull request's code.
name: iffgate gate

on: # zizmor: ignore[dangerous-triggers] reports and diffs are read as data; nothing from them is run
  workflow_run:
    workflows: [__CI_WORKFLOWS__, iffgate relay]
    types: [in_progress, completed]
  issue_comment:
  issues:
    types: [edited, closed, reopened]
  push:
    branches: [__DEFAULT_BRANCH__]
    paths: [".github/iffgate.y*ml", ".iffgate.y*ml"] # the policy
  workflow_dispatch:

permissions: {}

jobs:
  gate:
    name: Judge
    # A skipped job costs nothing. Line by line, this skips: comments that are no person's /iffgate command, the
    # start of a first attempt, CI on the default branch, and reviews that neither approve nor request changes.
    if: >-
      (github.event_name != 'issue_comment' || (github.event.issue.pull_request && github.event.comment.user.type != 'Bot'
        && (contains(github.event.comment.body, '/iffgate') || contains(github.event.changes.body.from, '/iffgate'))))
      && (github.event.action != 'in_progress' || github.event.workflow_run.run_attempt > 1)
      && !(contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event.workflow_run.event)
        && github.event.workflow_run.head_branch == github.event.repository.default_branch)
      && !(github.event.workflow_run.event == 'pull_request_review'
        && github.event.workflow_run.display_title == 'iffgate relay: submitted commented')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: iffgate-${{ github.event.workflow_run.head_sha || github.event.issue.number || 'sweep' }}
    permissions:
      actions: read # CI runs and their artifacts
      checks: write # the report, and the record that later runs read
      contents: read # the diff and the policy
      issues: read # the task
      pull-requests: write # the comment and the review request
      statuses: write # the status to require
    steps:
      - uses: OWNER/iffgate@v1 # zizmor: ignore[unpinned-uses] pin it to a commit if you pin your other actions
        with:
          __REPORTS__
