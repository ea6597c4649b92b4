"""Challenges: a model proposes tests, they run at the base and the head, and the model reads what happened."""
