"""The optional model verifier."""
