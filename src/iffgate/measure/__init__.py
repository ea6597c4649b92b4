"""Measures the gate itself: on a repository's merged history, and on labelled cases."""
