"""Python's test runners, linters and type checkers."""

from iffgate.ecosystems.python.tools import linting, testing

TOOLS = [*testing.TOOLS, *linting.TOOLS]
LAUNCHERS = (r"python[\d.]*", "py", "pypy3?", "coverage run", "poetry", "pipenv", "pdm", "hatch", "uvx?", "rye", "pipx")
INTERPRETERS = ("python", "twine")
RUNTIMES = ("python",)
ACTIONS = {
    "astral-sh/ruff-action": "ruff {args} {src}",
    "chartboost/ruff-action": "ruff {args} {src}",
    "psf/black": "black --check {src}",
    "jakebailey/pyright-action": "pyright",
    "pypa/gh-action-pip-audit": "pip-audit",
}
CHECKERS = "ty pyrefly deptry vulture bandit mutmut interrogate"
HOOKS = {"ruff": "ruff check", "ruff-check": "ruff check", "ruff-format": "ruff format"}
BASELINES = r"\.?[\w-]*(mypy|pyright|flake|ruff|bandit)\w*[-_./]baseline(\.\w+)?"
