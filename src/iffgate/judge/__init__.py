"""Turns evidence into a result: `gate` has `judge` and `resolve`, and `criteria` has the questions that they ask."""
