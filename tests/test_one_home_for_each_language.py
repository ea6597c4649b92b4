"""Code outside `ecosystems/` names no language, so that a new one is one folder and one line in the registry.

The readers of report formats are left out, since a format belongs to the tool that writes it. So are docstrings
and comments, which may give examples.
"""

import ast
import re

import pytest

from iffgate.core.ecosystems import NAMES, all_conventions
from tests.support.tools import ROOT

SOURCE = ROOT / "src" / "iffgate"
MAY_NAME_A_LANGUAGE = (
    "ecosystems/",
    "core/ecosystems.py",
    "gather/reports/json_formats/",
    "gather/reports/line_formats/",
    "gather/reports/xml_formats/",
    "cli/_demo_changes.py",  # the sample project that `iffgate demo` judges
    "agent_text/signals.py",  # spots the name of any file in a sentence, and treats them all alike
    "util/modules.py",  # lists iffgate's own modules
    "util/process.py",  # starts a file of iffgate's own
)

LANGUAGES = {*NAMES, "java", "kotlin", "typescript", "csharp", "golang"} - {"other"}
SUFFIXES = "|".join(suffix for each in all_conventions().values() for suffix in each.suffixes)
FILE_ENDING = re.compile(
    rf"(?:^|[\w*)\]])\.(?:{SUFFIXES})$ | \\\.\(?(?:\?:)?(?:{SUFFIXES})\b | \[cm\]\?\[jt\]s", re.VERBOSE
)
MANIFEST = re.compile(r"package\\?\.json|pyproject\\?\.toml|Cargo\\?\.toml|go\\?\.mod|pom\\?\.xml|Gemfile|conftest")


def languages_named(source):
    """Returns the line and the text of each string or import that names a language, its files or its folder."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            if re.search(r"iffgate\.ecosystems\b|from iffgate import .*\becosystems", ast.unparse(node)):
                found.append((node.lineno, ast.unparse(node)))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            is_sentence = re.search(r"[a-z] [a-z]+ [a-z]", node.value)
            names_a_file = FILE_ENDING.search(node.value) or MANIFEST.search(node.value)
            if node.value in LANGUAGES or (names_a_file and not is_sentence):
                found.append((node.lineno, node.value))
    return sorted(found)


def test_no_code_outside_the_ecosystems_names_a_language():
    paths = (path.relative_to(SOURCE).as_posix() for path in SOURCE.rglob("*.py"))
    checked = (path for path in paths if not path.startswith(MAY_NAME_A_LANGUAGE))
    found = [
        f"{path}:{line}: {text!r}" for path in checked for line, text in languages_named((SOURCE / path).read_text())
    ]
    assert not found, "Move this into the ecosystem's folder:\n" + "\n".join(found)


@pytest.mark.parametrize(
    "code",
    [
        'if language == "rust": pass',
        'path.endswith((".py", ".pyi"))',
        'path.endswith("_test.go")',
        r're.search(r"\.(java|kt)$", path)',
        'name == "package.json"',
        "from iffgate.ecosystems.go import tools",
    ],
)
def test_each_way_to_name_a_language_is_found(code):
    assert languages_named(code)


@pytest.mark.parametrize("code", ['"""Such as `a.py`."""', 'name = "result.json"', 'fix = "List it in package.json"'])
def test_an_example_in_words_is_allowed(code):
    assert not languages_named(code)
