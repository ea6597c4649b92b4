"""The definitions that a change adds, edits and removes in shipped code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core.facts.change import Change, ChangedFile, Role
from iffgate.core.facts.code import Symbol, Test
from iffgate.core.facts.edits import FunctionEdit, Site
from iffgate.core.facts.tree import NOTHING, Kind, Node
from iffgate.gather.code.document import name_of
from iffgate.gather.code.language import language_of
from iffgate.gather.code.matching import pair_off, subject_stem
from iffgate.gather.code.pairs import Pair, Side
from iffgate.util.patterns import Pattern
from iffgate.util.records import record
from iffgate.util.text import words_in

_PASSES_NAMES_ON = r"(import|export) \*|__getattr__|require\("
_DOCUMENT = Pattern(r"\.(mdx?|rst|txt|ya?ml|json|toml|xml|html)$")
_BUILD_OUTPUT = Pattern(r"(^|/)(dist|build|out|lib|pkg|gen|generated)(/|$)")


@record(eq=False, slots=True)
class Definition:
    symbol: Symbol
    node: Node
    owner: Node


@dataclass(eq=False, repr=False)
class Definitions:
    """Those of one file."""

    at_head: list[Symbol]
    added: list[Definition]
    removed: list[Definition]
    changed: list[tuple[Definition, Definition]] = field(default_factory=list)

    @property
    def functions(self) -> list[FunctionEdit]:
        edits = [*((old.node, new) for old, new in self.changed), *((NOTHING, new) for new in self.added)]
        return [FunctionEdit(old, new.node, new.owner) for old, new in edits if new.node.kind is Kind.FUNCTION]


def compare_definitions(pair: Pair) -> Definitions:
    old, new = _definitions(pair.old), _definitions(pair.new)
    found = Definitions([each.symbol for each in new], new, old)
    pair_off(old, new, lambda each: (each.symbol.owner, each.symbol.name, bytes(each.node.code)))
    shared = {name for side in (old, new) for name, times in Counter(map(_name, side)).items() if times > 1}
    pairs = pair_off(old, new, lambda each: (_name(each), _name(each) in shared and _signature(each.node)))
    pairs += pair_off(old, new, _name)
    found.changed = [
        (a, b)
        for a, b in pairs
        if a.node.kind is Kind.CLASS or not a.node.is_same_as(b.node) or _headings_differ(a.node, b.node)
    ]
    return found


def _name(definition: Definition) -> tuple[str, str]:
    return definition.symbol.owner, definition.symbol.name


def _signature(definition: Node) -> tuple[Kind, str]:
    """Tells apart overloads, and other definitions that share a name."""
    return definition.kind, (definition.parameters or definition.bases or definition.value).key


def _headings_differ(a: Node, b: Node) -> bool:
    """Keys leave out types and default values, which lie before a function's body, or in the first line."""
    if a.kind is b.kind is Kind.FUNCTION:
        headings = ((node.body and node.text.rpartition(node.body.text)[0]) or node.text for node in (a, b))
        first, second = (re.findall(r"""[^\s,'"()]""", re.sub(r"\s(#|//) .*", "", heading)) for heading in headings)
        return first != second
    first, second = (re.findall(r"\w+", node.text.partition("\n")[0]) for node in (a, b))
    return first[: len(second)] != second[: len(first)]


def _definitions(side: Side | None) -> list[Definition]:
    if side is None:
        return []
    found = []
    for node, owner in side.shipped():
        owner_name = owner.name if owner else node.method_of if side.document.language.has_receivers else ""
        symbol = Symbol(side.path, node.line, node.end_line, name_of(node), owner_name)
        found.append(Definition(symbol, node, owner or NOTHING))
    return found


class RemovedCode:
    """What shipped code offered at the base and no longer does."""

    def __init__(self, change: Change, files: Sequence[tuple[Pair, Definitions]]) -> None:
        self._change, self._files = change, files

    def among(self, names: Iterable[str], literals: Iterable[str] = ()) -> str:
        """The first of these names, or of these one-word strings, that is gone."""
        names = set(names)
        used = names | {literal.strip('"').strip("-") for literal in literals}
        members = (name for name in names for owner in self._members.get(name, ()) if owner in names)
        return min(used & self._names, default="") or min(members, default="")

    def text_among(self, literals: Iterable[str]) -> str:
        """Returns the first of these strings that shipped code or a tested document used to hold, and no longer has."""
        texts = (literal[1:-1] for literal in sorted(literals) if literal.startswith('"') and len(literal) > 7)
        return next((text for text in texts if text in self._erased_text and text not in self._shipped_text), "")

    @cached_property
    def _erased_text(self) -> str:
        """Without the messages of errors: to take out a check of the input, and its test, is no retirement."""
        sides = (pair.old for pair, _ in self._files if pair.old and pair.old.role is Role.SOURCE)
        strings = (
            site
            for side in sides
            for site in side.sites
            if site.node.kind is Kind.STRING and not side.is_test_code(site.node)
        )
        in_code = (site.node.name for site in strings if not site.nearest(Kind.THROW) and not _is_in_error(site))
        return "\0".join((*in_code, *(file.old_text for file in self._documents)))

    @cached_property
    def _shipped_text(self) -> str:
        in_code = (_code_of(pair.new) for pair, _ in self._files if pair.new and pair.new.role is Role.SOURCE)
        return "\0".join((*in_code, *(file.new_text for file in self._documents)))

    @cached_property
    def _documents(self) -> list[ChangedFile]:
        """The changed texts and settings that a changed test names, such as a workflow or a prompt."""
        others = (file for file in self._change.files if file.role is not Role.TEST and _DOCUMENT.search(file.path))
        return [
            file for file in others if not file.binary and PurePosixPath(file.path).name in self._change.old_test_text
        ]

    def subject_of(self, test: Test) -> str:
        modules = {part for call in test.body.calls for part in re.split(r"[./]", call)}
        stem = subject_stem(test.path)
        gone = min({stem, *modules} & self._modules, default="")
        named = re.findall(r"(\w+)\(\)", test.name)  # a test that shares its body with others may name its subject
        return self.among([*test.body.names, *named], test.body.literals) or gone or self._gone_before(test)

    @cached_property
    def _modules(self) -> set[str]:
        shipped = [file for file in self._change.files if file.old_role is Role.SOURCE]
        kept = {PurePosixPath(file.path).stem for file in shipped if not file.deleted}
        return {PurePosixPath(file.path).stem for file in shipped if file.deleted} - kept - {"index", "mod"}

    @cached_property
    def _removed(self) -> list[Definition]:
        """Without those that were only renamed or moved."""
        removed = [each for _, found in self._files for each in found.removed]
        added = [each for _, found in self._files for each in found.added]
        pair_off(removed, added, lambda each: each.symbol.name)
        pair_off(removed, added, lambda each: each.node.body.key if len(each.node.body.key) > 40 else None)
        return removed

    @cached_property
    def _members(self) -> dict[str, set[str]]:
        members: dict[str, set[str]] = {}
        for each in self._removed:
            members.setdefault(each.symbol.name, set()).add(each.symbol.owner)
        return members

    @cached_property
    def _names(self) -> set[str]:
        defined = {symbol.name for _, found in self._files for symbol in found.at_head}
        offered = {
            name
            for pair, _ in self._files
            if pair.old and pair.old.role is not Role.TEST
            for site in pair.old.sites
            if not pair.old.is_test_code(site.node)
            for name in _offered(site)
        }
        for pair, _ in self._files:
            if offered and pair.new and pair.new.role is not Role.TEST:
                offered -= _shipped_words(pair.new)
        return (set(self._members) - defined) | offered

    def _gone_before(self, test: Test) -> str:
        """Returns a name that the test imports from a module of the project which is missing, or no longer has it."""
        tree, language = self._change.head_tree, language_of(test.path)
        if language is None:
            return ""
        for call in sorted(test.body.calls):
            module, _, name = call.rpartition(".")
            texts = [tree.text(path) or "" for path in language.module_files(test.path, module) if path in tree.paths]
            if texts and not any(re.search(rf"\b{re.escape(name)}\b|{_PASSES_NAMES_ON}", text) for text in texts):
                return name
            if language.is_relative(module) and not self._may_exist(module):
                return module
        return ""

    def _may_exist(self, module: str) -> bool:
        """Tells whether any file or folder, at the base or the head, starts like the module, or a build may make it."""
        stem = module.rpartition("/")[2].partition(".")[0]
        return not stem or stem in self._stems or bool(_BUILD_OUTPUT.search(module))

    @cached_property
    def _stems(self) -> set[str]:
        deleted_tests = {file.path for file in self._change.files if file.deleted and file.role is Role.TEST}
        paths = {*self._change.head_tree.paths, *self._change.by_old_path} - deleted_tests
        return {part.partition(".")[0] for path in paths for part in path.split("/")}


def _is_in_error(site: Site) -> bool:
    return bool(re.search("(?i)err|bail|panic", site.nearest(Kind.CALL).dotted))


def _shipped_words(side: Side) -> set[str]:
    dashed = {word.lstrip("-") for word in set(words_in(_code_of(side), also="-"))}
    return {*dashed, *"-".join(dashed).split("-")} - {""}


def _code_of(side: Side) -> str:
    """Returns a file's text without its tests, and without the lines that are comments."""
    lines = side.document.source.decode().split("\n")
    for span in side.test_lines:
        lines[span.start - 1 : span.stop - 1] = [""] * len(span)
    return "\n".join(
        line for line in lines if not line.lstrip().startswith(("#", "//", "*", "/*")) or line.lstrip().startswith("#[")
    )


def _offered(site: Site) -> Iterator[str]:
    """The parameters, fields, keys and flags by which a caller reaches a piece of code."""
    node = site.node
    if node.kind is Kind.FUNCTION and node.name:
        yield from node.parameters.names
    elif node.kind is Kind.ASSIGN and node.target.kind is Kind.MEMBER:
        yield node.target.name
    elif node.kind is Kind.PAIR and site.parent and site.parent.node.kind is Kind.LIST:
        yield node.label.name
    elif (
        node.kind is Kind.STRING
        and re.fullmatch(r"-{0,2}[A-Za-z][\w-]{2,}", node.name)
        and not site.nearest(Kind.THROW)
    ):
        yield node.name.strip("-")
