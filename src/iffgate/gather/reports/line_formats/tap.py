"""The Test Anything Protocol, to version 14. A point with subtests stands for them, unless only it failed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from iffgate.core.facts.reports import Status, TestReport
from iffgate.gather.reports.collect import Output, Tests
from iffgate.gather.reports.errors import MAX_DEPTH, Unreadable, check_records
from iffgate.gather.reports.fields import full_name
from iffgate.gather.reports.source import ReportText

KIND = "tests"
SIGNATURE = r"^(TAP version \d+ *$|1\.\.\d+ *(#.*)?$|(not )?ok( \d+( |$)| - )|Bail out!)"

_POINT = r"(not )?ok(?=[ -]|$) *\d* *-? *(.*)"
_DIRECTIVE = r"(?i)(?:^|\s)# *(skip|todo)"
_MESSAGE = r"""^(?:error| *message): +(?:[|>][-+]?\n((?: .*\n|\n)+)|['"]?(.*?)['"]?$)"""
_SUITE = "type: 'suite'"  # how node:test tells a suite from a test
_MOST_LEVELS = MAX_DEPTH // 5


@dataclass
class _Point:
    name: str
    status: Status
    children: list["_Point"]
    notes: Output = field(default_factory=Output)


@dataclass
class _Level:
    indent: int
    points: list[_Point] = field(default_factory=list)
    planned: int | None = None


def read(source: ReportText) -> TestReport:
    reader = _Reader()
    for line in source.lines():
        reader.take(line)
    return reader.finished().report(source.name, "tap")


class _Reader:
    def __init__(self) -> None:
        self._tests = Tests()
        self._levels = [_Level(0)]
        self._last: _Point | None = None
        self._after_point = False
        self._yaml_indent: int | None = None
        self._seen = 0

    def take(self, line: str) -> None:
        content = line.lstrip()
        indent = len(line) - len(content)
        after_point, self._after_point = self._after_point, self._after_point and content[:1] in ("", "#")
        if self._yaml_indent is not None and (indent >= self._yaml_indent or not content):
            if content == "..." and indent == self._yaml_indent:
                self._yaml_indent = None
            else:
                self._note(line[self._yaml_indent :])
            return
        self._yaml_indent = indent if content == "---" and after_point and indent else None
        if point := re.fullmatch(_POINT, content):
            self._take_point(indent, point[2], ok=not point[1])
        elif plan := re.fullmatch(r"1\.\.(\d{1,9}) *(#.*)?", content):
            level = self._level(indent)
            level.planned = (level.planned or 0) + int(plan[1])  # several programs' output, one after another
        elif content == "}" and (points := self._level(indent).points):  # buffered subtests follow their parent
            points[-1].children += self._closed_below(indent)
        elif content.lower().startswith("bail out!"):
            self._tests.fail_run("", content)
        elif content.startswith("# Subtest"):
            self._last = None
        elif content.startswith("#") and not re.match(r"# (tests|pass|fail|suites) +\d+$", content):
            self._note(content[1:])

    def _note(self, line: str) -> None:
        if self._last and (self._last.status is not Status.PASSED or line == _SUITE):
            self._last.notes.add(line + "\n")

    def _take_point(self, indent: int, description: str, ok: bool) -> None:
        if ok and 0 < indent < 4:  # subtests are indented by four: this is a line of some test's output
            return
        children = self._closed_below(indent)
        status = Status.PASSED if ok else Status.FAILED
        if directive := re.search(_DIRECTIVE, description):
            description, status = description[: directive.start()], Status.SKIPPED
        name = re.sub(r"\\([\\#])", r"\1", re.sub(r" # time=\S+| \{$", "", description)).strip()
        self._last = _Point(name or f"test {len(self._level(indent).points) + 1}", status, children)
        self._level(indent).points.append(self._last)
        self._after_point = True
        self._seen += 1
        check_records(self._seen, "tests")

    def _level(self, indent: int) -> _Level:
        if indent > self._levels[-1].indent:
            self._levels.append(_Level(indent))
            if len(self._levels) > _MOST_LEVELS or indent > 4 * _MOST_LEVELS:
                raise Unreadable(f"is nested deeper than the limit of {_MOST_LEVELS} subtests")
        return next(level for level in reversed(self._levels) if level.indent <= indent)

    def _closed_below(self, indent: int) -> list[_Point]:
        points: list[_Point] = []
        while self._levels[-1].indent > indent:
            points = self._closed(self._levels.pop()) + points
        return points

    def _closed(self, level: _Level) -> list[_Point]:
        if level.planned is not None and level.planned != len(level.points) and not self._tests.run_failures:
            self._tests.unfinished = f"plans {level.planned:,} tests and shows {len(level.points):,}"
        return level.points

    def finished(self) -> Tests:
        if self._levels[0].planned is None and not self._tests.run_failures:
            self._tests.unfinished = "has no plan, so it may be cut off"
        for level in self._levels:
            for titles, point in _leaves(self._closed(level), ()):
                self._add(titles, point)
        return self._tests

    def _add(self, titles: tuple[str, ...], point: _Point) -> None:
        notes = dedent(str(point.notes))
        said = re.search(_MESSAGE, notes, re.MULTILINE)
        place = re.search(r"^location: '?(.+?):(\d+):\d+'?$", notes, re.MULTILINE)
        message = dedent(said[1] or said[2]) if said else ""
        file, line = place.groups() if place else ("", None)
        detail = re.sub(r"(?m)^(duration_ms|location|type|failureType):.*\n", "", notes)
        in_file = re.fullmatch(r"(\S+\.[a-z]{1,4}) > (.+)", name := full_name(titles))
        group, name = in_file.groups() if in_file else ("", name)
        self._tests.add(group, name, point.status, message, detail, group or file, line)


def _leaves(points: list[_Point], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Point]]:
    for point in points:
        titles = (*above, point.name)
        below = [] if point.status is Status.SKIPPED else list(_leaves(point.children, titles))
        yield from below
        if not below and _SUITE in str(point.notes) and point.status is not Status.FAILED:
            continue
        if not below or (point.status is Status.FAILED and all(p.status is not Status.FAILED for _, p in below)):
            yield titles, point
