"""The conventions of Rust projects."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(suffixes=("rs",))
