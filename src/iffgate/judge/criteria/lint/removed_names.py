"""Lint errors on untouched lines that the change caused, by removing a name's last use or its definition."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, split_lines
from iffgate.core.facts.code import Symbol
from iffgate.core.facts.edits import Site
from iffgate.core.facts.reports import LintFinding
from iffgate.core.facts.tree import Kind

_SAYS_UNUSED = r"(?i)unused|(never|not) (used|read|accessed|constructed)|useless assignment"
_SAYS_MISSING = (
    r"(?i)undefined|undeclared|unresolved|not (defined|found)|cannot (find|resolve)|does not exist"
    r"|has no (attribute|exported member|field)|no (\w+ ){1,2}named|unexpected keyword|unknown (import|field|attribute)"
)
_QUOTED = r"""[`'"‘]([\w$./:-]+)[`'"’]"""
# Some tools leave the name bare: "undefined: total", "func total is unused".
_BARE = (
    r"(?:undefined|not used|Unused import|Unused variable):? -? ?([\w$.]+)|([\w$.]+) (?:is unused|undefined|declared)"
)


class Cause(Enum):
    """How sure it is that the change caused an error."""

    PROVED = auto()
    """The syntax shows that the change removed a use or the definition of the name."""
    LIKELY = auto()
    """The name may have stood in a comment or a string, or may belong to another module."""


class RemovedNames:
    """Finds the name that an error is about among those that the change removed."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._fewer_in_text: dict[str, set[str]] = {}

    def cause_of(self, error: LintFinding) -> tuple[str, Cause] | None:
        """Returns the removed name that the error is about, or None if there is none."""
        says_unused = re.search(_SAYS_UNUSED, f"{error.code} {error.message}") is not None
        if not says_unused and not re.search(_SAYS_MISSING, error.message):
            return None
        file = self._evidence.change.by_path.get(error.path or "")
        names = _names_in(error.message)
        if not says_unused and (found := self._removed_definition(names, error)):
            return found
        if file is None:
            return None
        if says_unused:  # a tool may name a module where the code uses its alias
            names += re.findall(r"\bas (\w+)", _line(file, error.line))
        for name in names:
            if name in self._fewer(file) and (cause := self._cause_in_file(name, file, error.line or 0, says_unused)):
                return name, cause
        return None

    def _removed_definition(self, names: Sequence[str], error: LintFinding) -> tuple[str, Cause] | None:
        """Many classes and modules can have one name, so the error must also point to the one that lost it."""
        words = set(re.findall(r"\w+", error.message))
        for symbol in (symbol for name in names for symbol in self._undefined.get(name, ())):
            path = PurePosixPath(symbol.path)
            if symbol.owner in words:
                return symbol.name, Cause.PROVED
            if not symbol.owner:
                is_near = path.stem in words or path.parent == PurePosixPath(error.path or "").parent
                return symbol.name, Cause.PROVED if is_near else Cause.LIKELY
        return None

    def _cause_in_file(self, name: str, file: ChangedFile, line: int, says_unused: bool) -> Cause | None:
        erased = self._erased.get((file.path, name), [])
        if not erased:
            return Cause.LIKELY if says_unused or file.path not in self._evidence.code.inspected else None
        if not says_unused:
            erased = [site for site in erased if _defines(site)]
        # A local name of one function says nothing about the same name in another.
        functions = [site.function for site in erased]
        spans = [(file.place_at_head(each.line), file.place_at_head(each.end_line)) for each in functions if each]
        if len(spans) < len(functions) or any(first <= line <= last for first, last in spans):
            return Cause.PROVED
        is_only_mention = len(re.findall(rf"(?<![\w$]){re.escape(name)}(?![\w$])", file.new_text)) == 1
        if says_unused and is_only_mention:
            return Cause.LIKELY if self._is_in_function(file.path, line) else Cause.PROVED
        return None

    def _is_in_function(self, path: str, line: int) -> bool:
        symbols = self._evidence.code.symbols
        return any(each.path == path and each.line < line <= each.end_line for each in symbols)

    def _fewer(self, file: ChangedFile) -> set[str]:
        """Returns the words that a file has fewer of than it had."""
        if file.path not in self._fewer_in_text:
            self._fewer_in_text[file.path] = set(_word_counts(file.old_text) - _word_counts(file.new_text))
        return self._fewer_in_text[file.path]

    @cached_property
    def _erased(self) -> dict[tuple[str, str], list[Site]]:
        erased: dict[tuple[str, str], list[Site]] = {}
        for edit in self._evidence.code.edits:
            for site in edit.erased:
                if site.node.kind in (Kind.NAME, Kind.MEMBER) and site.node.line in edit.file.removed_lines:
                    erased.setdefault((edit.file.path, site.node.name), []).append(site)
        return erased

    @cached_property
    def _undefined(self) -> dict[str, list[Symbol]]:
        """The definitions that the change removed, and did not put back in the same file and class, by name."""
        code, files = self._evidence.code, self._evidence.change.by_old_path
        kept = {(symbol.path, symbol.owner, symbol.name) for symbol in code.symbols}
        undefined: dict[str, list[Symbol]] = {}
        for symbol in code.removed_symbols:
            if (files[symbol.path].path, symbol.owner, symbol.name) not in kept:
                undefined.setdefault(symbol.name, []).append(symbol)
        return undefined


def _names_in(message: str) -> list[str]:
    """Returns the last part of each name that a message quotes."""
    found: Iterable[str] = re.findall(_QUOTED, message) or map("".join, re.findall(_BARE, message))
    return [last for name in found if (last := re.split(r"[./:]", name.rstrip("."))[-1])]


def _line(file: ChangedFile, number: int | None) -> str:
    return "".join(split_lines(file.new_text)[number - 1 : number]) if number else ""


def _word_counts(text: str) -> Counter[str]:
    return Counter(re.findall(r"[\w$]+", text))


def _defines(site: Site) -> bool:
    """Tells whether a name is being imported, assigned to or declared as a parameter."""
    assignment, function = site.nearest(Kind.ASSIGN), site.nearest(Kind.FUNCTION)
    return site.node.name in assignment.target.names | function.parameters.names
