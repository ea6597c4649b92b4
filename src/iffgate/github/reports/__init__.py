"""Finds the reports of a commit, in the job's workspace or in CI's artifacts."""
