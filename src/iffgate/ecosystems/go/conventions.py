"""The conventions of Go projects."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(suffixes=("go",))
