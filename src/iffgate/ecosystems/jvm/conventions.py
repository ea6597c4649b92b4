"""The conventions of Java projects."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(suffixes=("java",))
