"""Reads the change from git, and the intent from the task and the description."""
