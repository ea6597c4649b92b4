"""Reads a pull request: its task, comments, approvals and dependencies."""
