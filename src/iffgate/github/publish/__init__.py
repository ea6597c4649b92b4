"""Posts a verdict: the status, the check run, the comment and the review request."""
