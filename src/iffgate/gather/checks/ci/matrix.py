"""The rows of a job's matrix."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from iffgate.gather.checks.formats import dig, items, table, text_of

MAX_COMBINATIONS = 256
MAX_SENSIBLE_ROWS = 24
MANY_VERSIONS = 4

Row = Mapping[str, Any] | None
RowChoice = Callable[[list[Row]], list[Row]]

_OTHER_PLATFORM = re.compile(r"(?i)windows|macos|darwin|\barm|aarch64|s390|ppc|wasm|i686")
_UNUSUAL = re.compile(
    r"(?i)pypy|graal|jruby|truffle|nightly|beta|alpha|canary|\d-?(dev|rc|t\b)|\b(dev|head|main|master|tip|next)\b"
    r"|min(imum|imal)?\b|lowest|oldest|msrv|experimental=true"
)
_SHARES_OUT = re.compile("(?i)shard|group|part|chunk|tranche|split|index")
_VERSION = re.compile(r"\d+(?:\.\d+)*")


def sensible_rows(rows: list[Row], versions: Sequence[str]) -> list[Row]:
    """Returns the rows for Linux, best first: ordinary ones, then those with one of `versions`, then the newest."""

    def rank(row: Row) -> tuple[object, ...]:
        text = _described(row)
        numbers = _VERSION.findall(re.sub(r"ubuntu-[\d.]+", "", text))
        newness = [tuple(map(int, number.split("."))) for number in numbers]
        return -len(_UNUSUAL.findall(text)), len(set(versions) & set(numbers)), newness[:1], -len(row or ()), newness

    on_linux = [row for row in rows if not _OTHER_PLATFORM.search(_described(row))]
    best_of_its_kind: dict[str, Row] = {}
    for row in sorted(on_linux, key=rank, reverse=True):
        if not best_of_its_kind or not _UNUSUAL.search(_described(row)):
            best_of_its_kind.setdefault(_VERSION.sub("", _described(row)), row)
    return list(best_of_its_kind.values())[:MAX_SENSIBLE_ROWS]


def without_middle_versions(rows: list[Row], axis: str, named: set[str]) -> list[Row]:
    """Of many rows that differ only in the version on this axis, keeps the oldest, the newest and the named ones."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        is_version = _VERSION.fullmatch(text_of(table(row).get(axis)))
        alike.setdefault(_described({**table(row), axis: ""} if is_version else row), []).append(row)
    kept: list[Row] = []
    for group in alike.values():
        if len(group) > MANY_VERSIONS:
            group.sort(key=lambda row: [int(number) for number in re.findall(r"\d+", text_of(table(row).get(axis)))])
            group[1:-1] = [row for row in group[1:-1] if text_of(table(row).get(axis)) in named]
        kept += group
    return kept


def row_names(matrix: Any) -> frozenset[str]:
    """Describes each ordinary row, without the axes that share out one suite. Empty if an expression builds them."""
    if "${{" in str([value for value in table(matrix).values() if isinstance(value, str)] or text_of(matrix)[:3]):
        return frozenset()
    rows = (
        {axis: row[axis] for axis in row if not _SHARES_OUT.search(axis)} for row in map(table, combinations(matrix))
    )
    return frozenset(row for row in map(_described, rows) if not _UNUSUAL.search(row))


def _described(row: Row) -> str:
    return " ".join(f"{axis}={text_of(value)}" for axis, value in table(row).items())


def combinations(matrix: Any) -> Iterator[Row]:
    """None stands for a matrix that an expression builds."""
    axes = {name: values for name, values in table(matrix).items() if name not in ("include", "exclude")}
    if isinstance(matrix, str) or isinstance(dig(matrix, "include"), str):
        yield None
        return
    rows = islice(
        product(*(values if isinstance(values, list) else [values] for values in axes.values())), MAX_COMBINATIONS
    )
    excluded = [table(row) for row in items(matrix, "exclude")]
    found = [dict(zip(axes, row, strict=True)) for row in rows] if axes else []
    found = [row for row in found if not any(all(row.get(k) == v for k, v in left.items()) for left in excluded)]
    extra = []
    for included in map(table, items(matrix, "include")[:MAX_COMBINATIONS]):
        extended = [row for row in found if all(row[key] == included[key] for key in axes if key in included)]
        for row in extended:
            row.update(included)
        if not extended:
            extra.append(included)
    yield from (found + extra) or [{}]


def platform_of(runner: str) -> str:
    """Returns the operating system of a runner. Empty if it cannot be told."""
    found = re.search(r"windows|macos", runner.lower())
    if found:
        return {"windows": "Windows", "macos": "macOS"}[found[0]]
    return "" if "$" in runner else "Linux"
