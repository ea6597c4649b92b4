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


# libyaml takes what GitHub takes, such as a tab before a comment. PyYAML's own parser is for builds that lack it.
_Parser: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Parser):  # type: ignore[misc]
    """Parses the text, and turns nodes into data."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (LookupError, ValueError, AttributeError):
            problem = f"{str(node.value)[:40]!r} is not a valid !!{node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """Builds the nodes in Python, because libyaml's own composer crashes on deep nesting.

    It reads `on`, `off`, `yes`, `no` and dates as text, as YAML 1.2 and GitHub do.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        start: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":bool", ":timestamp", ":value"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, parser: _Loader) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        self.check_event, self.peek_event, self.get_event = parser.check_event, parser.peek_event, parser.get_event

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(self.peek_event().anchor, None)  # YAML lets an anchor be defined again.
        return super().compose_node(parent, index)


_Composer.add_implicit_resolver(
    "tag:yaml.org,2002:bool", re.compile("^(?:true|True|TRUE|false|False|FALSE)$"), list("tTfF")
)
_PLAIN_TAGS = {
    yaml.ScalarNode: _Composer.DEFAULT_SCALAR_TAG,
    yaml.SequenceNode: _Composer.DEFAULT_SEQUENCE_TAG,
    yaml.MappingNode: _Composer.DEFAULT_MAPPING_TAG,
}


def as_meant(text: str) -> str:
    """Undoes what pasting and typing do to YAML, keeping every line's number: odd spaces, tabs, a fence around it."""
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text.replace("\xa0", " "))
    return re.sub(r"(?s)\A(\s*)```\w*(\n.*\n)```\s*\Z", r"\1\2", text)


class YamlText:
    """One parsed document. Every fault is a UsageError that names the file and the line.

    `lenient` is for the files of other tools: it takes unknown tags, and of a key that appears twice, the last.
    """

    def __init__(self, text: str, name: str, first_line: int = 1, *, lenient: bool = False) -> None:
        self._name, self._first_line = name, first_line
        self._values, self._lenient = 0, lenient
        self._children: dict[int, dict[str | int, tuple[yaml.Node, yaml.Node]]] = {}
        try:
            loader = _Loader(text)
            self._root: yaml.Node | None = _Composer(loader).get_single_node()
            self.data: Any = None
            if self._root is not None:
                self._check(self._root, 0)
                self.data = loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            problem = ", ".join(filter(None, (error.context, error.problem)))
            if "nesting depth" in problem:
                raise self._error(line, f"nested deeper than the limit of {MAX_DEPTH}") from None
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
            if found := self._children_of(node).get(step):
                start, node = found
                line = start.start_mark.line
        return line + self._first_line

    def _children_of(self, node: yaml.Node | None) -> dict[str | int, tuple[yaml.Node, yaml.Node]]:
        """Returns, for each key or position, the node where it starts and its value."""
        if id(node) not in self._children:
            children = self._children[id(node)] = {}
            if isinstance(node, yaml.MappingNode):
                children.update({str(key.value): (key, value) for key, value in node.value})
            elif isinstance(node, yaml.SequenceNode):
                children.update({index: (item, item) for index, item in enumerate(node.value)})
        return self._children[id(node)]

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
        if self._lenient and node.tag not in _Loader.yaml_constructors:
            node.tag = _PLAIN_TAGS[type(node)]
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._check(item, depth + 1)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise self._error(key.start_mark.line, "a key must be plain text")
                # PyYAML would keep the last and lose the first in silence.
                if key.value in seen and key.value != "<<" and not self._lenient:
                    raise self._error(key.start_mark.line, f"the key {key.value!r} appears twice")
                seen.add(key.value)
                self._check(value, depth + 1)
