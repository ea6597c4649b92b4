"""What an output must meet, fixed before the output exists."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from iffgate.agent_text.sentences import json_in
from iffgate.core.verdict import Finding, Verdict
from iffgate.util.errors import UsageError
from iffgate.util.text import one_line, quoted, strip_colour

Text = str | re.Pattern[str]

_MOST_SCHEMA_ERRORS = 10


@dataclass(frozen=True, kw_only=True)
class Condition:
    """Every part that is given must hold. Raises UsageError for a part that could never be checked."""

    contains: Text | Sequence[Text] = ()
    """Text that must appear, whatever its case and line breaks. A compiled pattern is searched for."""
    absent: Text | Sequence[Text] = ()
    """Text, or compiled patterns, that must not appear."""
    pattern: Text | Sequence[Text] = ()
    """Regular expressions that must match somewhere."""
    schema: Mapping[str, object] | None = None
    """A JSON Schema for the output, or for its last fenced JSON block."""
    function: Callable[[str], object] | None = None
    """Gets the output. It answers true or false, or with evidence of its own: a `Verdict`, or what `check` returns."""
    report: bool = False
    """The output reports on something else, so the failures and doubts in it are its subject and not its own."""

    def __post_init__(self) -> None:
        # Copies, so that nothing the caller does later can move the condition.
        for name in ("contains", "absent", "pattern"):
            object.__setattr__(self, name, _texts(name, getattr(self, name)))
        if self.function is not None and not callable(self.function):
            raise UsageError(f"function must be callable, not {type(self.function).__name__}")
        self._patterns, self._schema_errors  # noqa: B018 (a wrong one fails now, before any work is paid for)

    @property
    def asks_something(self) -> bool:
        return bool(self.contains or self.pattern or self.schema is not None or self.function)

    def unmet(self, output: str) -> Iterator[Finding]:
        """What the output lacks, apart from `function`."""
        text = strip_colour(output)
        folded = _folded(text)

        def found(wanted: Text) -> str | None:
            if isinstance(wanted, str):
                return wanted if _folded(wanted) in folded else None
            return match[0] if (match := wanted.search(text)) else None

        for wanted in (*_texts("contains", self.contains), *self._patterns):
            if found(wanted) is None:
                rule, verb = ("contains", "contains") if isinstance(wanted, str) else ("pattern", "matches")
                yield _no(rule, f"{_shown(wanted)} is not in the output", f"an output that {verb} {_shown(wanted)}")
        for unwanted in _texts("absent", self.absent):
            if (seen := found(unwanted)) is not None:
                yield _no("absent", f"the output contains {quoted(seen)}", f"an output without {_shown(unwanted)}")
        if self._schema_errors:
            yield from self._schema_errors(text)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], ...]:
        try:
            return tuple(map(re.compile, _texts("pattern", self.pattern)))
        except re.error as error:
            raise UsageError(f"pattern {error.pattern!r} is not a regular expression: {error}") from None

    @cached_property
    def _schema_errors(self) -> Callable[[str], list[Finding]] | None:
        return None if self.schema is None else _schema_check(self.schema)


def _texts(name: str, given: Text | Sequence[Text] | None) -> tuple[Text, ...]:
    texts = (given,) if isinstance(given, str | re.Pattern) else tuple(given or ())
    for text in texts:
        if not isinstance(text, str | re.Pattern) or (isinstance(text, str) and not text.strip()):
            raise UsageError(f"{name} takes text or compiled patterns, and {text!r} could never decide anything")
    return texts


def _schema_check(schema: Mapping[str, object]) -> Callable[[str], list[Finding]]:
    from copy import deepcopy
    from itertools import islice

    from jsonschema import SchemaError, validators
    from referencing import Registry

    own = deepcopy(dict(schema))
    kind = validators.validator_for(own)
    try:
        kind.check_schema(own)
    except SchemaError as error:
        raise UsageError(f"schema is not a JSON Schema: {one_line(error.message)}") from None
    validator = kind(own, registry=Registry())  # an empty registry: no `$ref` is ever fetched

    def errors(output: str) -> list[Finding]:
        try:
            data = json_in(output)
        except ValueError as error:
            return [_no("schema", f"the output is not JSON: {one_line(str(error))}", "JSON that fits the schema")]
        return [
            _no(
                "schema",
                f"at {quoted(error.json_path)}: {one_line(error.message)}",
                f"JSON that fits {quoted(f'{error.validator}: {error.validator_value}')}",
            )
            for error in islice(validator.iter_errors(data), _MOST_SCHEMA_ERRORS)
        ]

    return errors


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _shown(text: Text) -> str:
    return quoted(text if isinstance(text, str) else text.pattern)


def _no(rule: str, observed: str, expected: str) -> Finding:
    return Finding(rule, Verdict.NO, observed, expected)
