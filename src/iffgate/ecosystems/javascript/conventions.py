"""The conventions of JavaScript and TypeScript projects."""

from iffgate.core.conventions import Conventions

CONVENTIONS = Conventions(suffixes=("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"))
