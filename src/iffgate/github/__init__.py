"""The gate on GitHub: an event in; a status, a check run, a comment and a review request out.

`events` picks the pull requests that an event concerns, and `flow` takes each through the same steps:

    case        read the pull request, its task and what earlier runs recorded
    judging     judge it, or take the recorded judgement if its basis still stands
    ruling      apply approvals, accepts and dependencies
    publish     post the outcome, with the record for the next run
"""
