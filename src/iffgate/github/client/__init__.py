"""Talks to GitHub and to the runner."""
