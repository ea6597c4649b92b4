"""Runs the project's commands, and the proof runs."""
