"""Real tools and data that a machine may lack. A test that needs one skips, and says why."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NODE_MODULES = ROOT / "tests" / "tools" / "node_modules"


def tool(name):
    """The path of a program. `./dev test` puts the pinned ones on PATH."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def node_package(name):
    folder = NODE_MODULES / name
    return folder if folder.is_dir() else pytest.skip(f"{name} is not installed: ./dev test needs npm for it")


def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    return folder if folder.is_dir() else pytest.skip("the report corpus is not beside this checkout")
