"""YAML text to plain data, within limits, with the line of every key."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from iffgate.util.errors import UsageError
from iffgate.util.text import one_line

MAX_DEPTH = 100
MAX_VALUES = 200_000
"""Counted with aliases expanded, which is what makes a small file large."""

Location = Sequence[str | int]


class _Loader(yaml.SafeLoader):
    """Reads `on`, `off`, `yes`, `no` and dates as text, as YAML 1.2 and GitHub do."""


_Loader.yaml_implicit_resolvers = {
    start: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":bool", ":timestamp", ":value"))]
    for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:bool", re.compile("^(?:true|True|TRUE|false|False|FALSE)$"), list("tTfF")
)


def as_meant(text: str) -> str:
    """Mends what pasting and typing do to YAML, keeping every line's number: odd spaces, tabs, a fence around it."""
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text.replace("\xa0", " "))
    return re.sub(r"(?s)\A(\s*)```\w*(\n.*\n)```\s*\Z", r"\1\2", text)


class YamlText:
    """One parsed document. Every fault is a UsageError that names the file and the line."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self._name, self._first_line = name, first_line
        self._values = 0
        try:
            loader = _Loader(text)
            self._root: yaml.Node | None = loader.get_single_node()
            self.data: Any = None
            if self._root is not None:
                self._check(self._root, 0)
                self.data = loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            problem = ", ".join(filter(None, (error.context, error.problem)))
            hint = "; put a value that starts with * in quotes" if "alias" in problem else ""
            raise self._error(line, f"not valid YAML: {problem}{hint}") from None
        except (yaml.YAMLError, ValueError) as error:
            raise self._error(0, f"not valid YAML: {str(error).splitlines()[0]}") from None
        except RecursionError:
            raise self._error(0, f"nested deeper than the limit of {MAX_DEPTH}") from None

    def line(self, location: Location) -> int:
        """The line of the key or item at `location`, or of its nearest parent that exists."""
        node, line = self._root, 0
        for step in location:
            children: dict[str | int, tuple[yaml.Node, yaml.Node]] = {}
            if isinstance(node, yaml.MappingNode):
                children = {str(key.value): (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {index: (item, item) for index, item in enumerate(node.value)}
            if step in children:
                start, node = children[step]
                line = start.start_mark.line
        return line + self._first_line

    def error(self, location: Location, problem: str) -> UsageError:
        return self._error(self.line(location) - self._first_line, problem)

    def _error(self, line: int, problem: str) -> UsageError:
        return UsageError(f"{self._name}:{line + self._first_line}: {one_line(problem)}")

    def _check(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        if depth > MAX_DEPTH:
            raise self._error(node.start_mark.line, f"nested deeper than the limit of {MAX_DEPTH}")
        if self._values > MAX_VALUES:
            raise self._error(0, f"with its aliases expanded, more values than the limit of {MAX_VALUES:,}")
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._check(item, depth + 1)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise self._error(key.start_mark.line, "a key must be plain text")
                # PyYAML would keep the last and lose the first in silence.
                if key.value in seen and key.value != "<<":
                    raise self._error(key.start_mark.line, f"the key {key.value!r} appears twice")
                seen.add(key.value)
                self._check(value, depth + 1)
