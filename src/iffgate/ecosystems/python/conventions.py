"""The conventions of Python projects."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(suffixes=("py",))
