"""Python: pytest, unittest, tox, nox and the usual linters."""
