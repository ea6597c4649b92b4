"""The gate on GitHub: an event in; a status, a check run, a comment and a review request out.

`events` picks the pull requests that an event concerns, and `flow` takes each through the same steps:

    pull.details      read the pull request, its task and what earlier runs recorded
    when_to_judge     judge it, take the recorded judgement, or wait for CI
    final_verdict     apply approvals, accepts and dependencies
    publish           post the verdict, with the record for the next run

`sweep` then looks for other pull requests whose own event was lost.
"""
