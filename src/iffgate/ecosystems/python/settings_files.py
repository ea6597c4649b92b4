"""Python's settings files whose names do not show their format."""

from iffgate.gather.checks.formats import parse_ini

PARSERS = {r"^(\.coveragerc|\.flake8|\.?pylintrc)$": parse_ini}
