"""Reads the tests of one side of a change, following them into their helpers."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from iffgate.core.facts.change import Role
from iffgate.core.facts.checks import Body, Inert
from iffgate.core.facts.code import Test
from iffgate.core.facts.tree import NOTHING, SCALARS, Kind, Node
from iffgate.gather.code import call_meanings as say
from iffgate.gather.code.call_meanings import Claim
from iffgate.gather.code.document import Document
from iffgate.gather.code.flow import Flow
from iffgate.gather.code.language import Found, Language
from iffgate.gather.code.observations import Helper, Observations, Place
from iffgate.gather.code.pairs import Side
from iffgate.gather.code.scope import Scope
from iffgate.util.records import replace

_ONLY_WORDS = re.sub(rb"[^\w$\x80-\xff]", b" ", bytes(range(256)))
"""A table that turns all else into blanks, several times faster than a search for the words."""


class BodyReader:
    """Reads tests in full. `sides` are the changed files in which it looks for shared helpers."""

    def __init__(self, sides: Sequence[Side]) -> None:
        self._sides_by_path = {side.path: side for side in sides}
        self._shared: dict[tuple[str, str], list[Helper]] = {}
        self._set_ups: dict[Hashable, tuple[Flow, Place]] = {}

    def sound_document(self, path: str) -> Document | None:
        """Returns a changed file as it is already parsed, unless it has a syntax error."""
        side = self._sides_by_path.get(path)
        return side.document if side and not side.document.broken_lines else None

    def _shared_helpers(self, language: str, name: str) -> list[Helper]:
        """Returns the helpers of this name in the changed files of tests. It parses only files that may have one."""
        if (language, name) not in self._shared:
            self._shared[language, name] = [
                Helper(function, side.document.scope, side.path)
                for side in self._sides_by_word.get(name.rstrip("!?"), ())
                if side.document.language.name == language
                for function in side.helpers
                if function.name == name
            ]
        return self._shared[language, name]

    @cached_property
    def _sides_by_word(self) -> dict[str, list[Side]]:
        sides: dict[str, list[Side]] = {}
        for side in self._sides_by_path.values():
            if side.role is Role.TEST:
                for word in set(side.document.source.translate(_ONLY_WORDS).decode().split()):
                    sides.setdefault(word, []).append(side)
        return sides

    def _helper(self, name: str, test: Found, side: Side) -> Helper | None:
        """One of the test's own file, or else of another changed file of tests."""
        own = test.scope.definition(name)
        if own.kind is Kind.FUNCTION:
            return Helper(own, test.scope, side.path) if side.is_test_code(own) or side.was_test else None
        shared = self._shared_helpers(side.document.language.name, name)
        if len(shared) != 1:
            return None
        home = PurePosixPath(shared[0].path)
        if own:
            return shared[0] if home.stem in own.dotted else None
        # A helper beside tests in another folder is theirs alone.
        is_near = home.parent == PurePosixPath(side.path).parent
        return shared[0] if is_near or not self._sides_by_path[shared[0].path].tests else None

    def _after_setup(self, found: Found, side: Side) -> tuple[Flow, Place]:
        """Returns what is known when the test starts. The hooks of a group are followed once for all its tests."""
        key = side.path, found.scope, found.setup
        if key not in self._set_ups:
            flow = Flow(Observations(lambda name: self._helper(name, found, side)), side.spend)
            place = Place(side.document.language, side.path, Scope(found.scope))
            for step in found.setup:
                side.spend(step)
                flow.visit(step.body if step.kind is Kind.FUNCTION else step, place)
            self._set_ups[key] = flow, place
        flow, place = self._set_ups[key]
        return Flow(flow.seen.lasting(), side.spend, flow.volatile), replace(place, scope=Scope(place.scope))

    def read(self, found: Found, side: Side) -> Test:
        flow, place = self._after_setup(found, side)
        seen = flow.seen
        marks = [(effect, mark) for mark in found.marks for effect in place.language.read_mark(mark, found.scope)]
        is_inverted = place.language.expected_error_hides_failures and any(
            isinstance(effect, Claim) for effect, _ in marks
        )
        inert = Inert.SWALLOWED if is_inverted else None
        flow.run(found.function, replace(place, inert=inert, ends_by_returning=not found.function.parameters.kids))
        for effect, mark in marks:
            if isinstance(effect, Claim):
                effect = replace(effect, subject=place.scope.resolve(say.outcome(found.function)))
            seen.add(effect, mark, place)
        return replace(outline(found, side.document), body=_body(found, seen, place.language))


def _body(found: Found, seen: Observations, language: Language) -> Body:
    values = (part for check in seen.checks for part in (check.subject, check.expected))
    nodes = _all_nodes([*seen.code, *seen.rows, *values])
    calls = {node.dotted: node for node in nodes if node.kind is Kind.CALL and node.called}
    return Body(
        code=found.function.body,
        checks=tuple(language.revise_checks(seen.checks, found.function)),
        steps=tuple(seen.steps),
        rows=tuple(seen.rows),
        skips=tuple(seen.skips),
        mocks=tuple(seen.mocks),
        retries=tuple(seen.retries),
        focus=tuple(seen.focus),
        discarded=frozenset(seen.discarded),
        hidden=found.hidden,
        names=frozenset([node.name for node in nodes if node.kind is Kind.NAME or node.kind is Kind.MEMBER]),
        calls=frozenset(map(found.scope.qualified, calls.values())),
        literals=frozenset([node.key for node in nodes if node.kind in SCALARS]),
    )


def _all_nodes(roots: list[Node]) -> set[Node]:
    """Returns every node below the roots. Values share many of their parts, and each is visited once."""
    nodes: set[Node] = set()
    while roots:
        node = roots.pop()
        if node not in nodes:
            nodes.add(node)
            roots += node.kids
    return nodes


def outline(found: Found, document: Document) -> Test:
    end = max(found.function.end_line, found.line)
    return Test(document.path, found.line, end, found.name, found.groups, document.language.name, found.display_name)


def as_found(helper: Node, side: Side) -> Found:
    """A helper, to be read like a test. It sees what the tests beside it see."""
    after = bisect_left(side.tests, helper.line, key=lambda test: test.line)
    scope = side.tests[min(after, len(side.tests) - 1)].scope if side.tests else side.document.scope
    return Found(helper.name, helper, helper.parameters.line, scope)


def fingerprint(found: Found, side: Side) -> int:
    """Differs if the text of the test differs, or of anything that it takes from around it, helpers aside."""
    marked = {word for mark in found.marks for word in mark.words}
    parts: list[object] = [found.hidden, *(bytes(node.code) for node in (found.function, *found.marks, *found.setup))]
    for word in sorted(found.words):
        definition = found.scope.definition(word)
        if definition is NOTHING:
            continue
        if definition.kind in (Kind.FUNCTION, Kind.CLASS) and word not in marked:
            parts.append((word, side.is_test_code(definition)))
        else:
            is_import = Kind.IMPORT in (definition.kind, definition.owner.kind)
            parts.append(definition.key if is_import else bytes(definition.code))
    return hash(tuple(parts))
