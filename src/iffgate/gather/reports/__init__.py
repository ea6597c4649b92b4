"""Reads test, lint and coverage reports, told apart by their content."""
