"""The expressions of GitHub Actions, worked out as far as what is known allows."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from iffgate.gather.checks.formats import text_of
from iffgate.util.records import record

_TOKENS = re.compile(r"'(?:[^']|'')*+'|[\w.*-]+|&&|\|\||[=!<>]=|\S")
_EMBEDDED = re.compile(r"\$\{\{(.{0,2000}?)\}\}", re.DOTALL)
_NUMBER = re.compile(r"-?[\d.]+")
_CONSTANTS = {"true": True, "false": False, "null": None}
_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "always": lambda: True,
    "success": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "contains": lambda whole, part: _plain(part) in (map(_plain, whole) if isinstance(whole, list) else _plain(whole)),
    "startswith": lambda whole, part: _plain(whole).startswith(_plain(part)),
    "endswith": lambda whole, part: _plain(whole).endswith(_plain(part)),
    "fromjson": lambda text: json.loads(text_of(text)),
    "format": lambda text, *values: re.sub(r"\{(\d)\}", lambda at: text_of(values[int(at[1])]), text),
}


@record(slots=True)
class Undecided:
    """A value that only a run would give. `needs` has one item for each condition that is joined by `&&`."""

    needs: tuple[str, ...]


def evaluate(expression: Any, contexts: Mapping[str, Any]) -> Any:
    """The value of an `if`, or of a key whose whole value may be one expression."""
    if not isinstance(expression, str):
        return expression
    code, tokens = _tokenized(expression)
    try:
        return _Parser(tokens, contexts).either()
    except (IndexError, TypeError, ValueError, RecursionError):
        return Undecided((code,))


@lru_cache(maxsize=4096)  # each row of a matrix has the same expressions
def _tokenized(expression: str) -> tuple[str, tuple[str, ...]]:
    code = expression.strip()
    code = embedded[1] if (embedded := _EMBEDDED.fullmatch(code)) and "${{" not in embedded[1] else code
    return code, (*_TOKENS.findall(code), "")


@lru_cache(maxsize=4096)
def _undecided(tokens: tuple[str, ...]) -> Undecided:
    return Undecided((re.sub(r"(?<=[(!]) | (?=[(),])", "", " ".join(tokens)),))


def interpolate(text: Any, contexts: Mapping[str, Any]) -> str:
    def value(expression: re.Match[str]) -> str:
        found = evaluate(expression[1], contexts)
        return "${EXPRESSION}" if isinstance(found, Undecided) else text_of(found)

    return _EMBEDDED.sub(value, written) if "${{" in (written := text_of(text)) else written


def _plain(value: Any) -> str:
    return text_of(value).lower()


class _Parser:
    def __init__(self, tokens: tuple[str, ...], contexts: Mapping[str, Any]) -> None:
        self._tokens, self._at, self._contexts = tokens, 0, contexts

    def _take(self, *wanted: str) -> str:
        token = self._tokens[self._at]
        if wanted and token not in wanted:
            return ""
        self._at += 1
        return token

    def _since(self, start: int) -> Undecided:
        return _undecided(self._tokens[start : self._at])

    def either(self) -> Any:
        start, value = self._at, self._both()
        while self._take("||"):
            other = self._both()
            if not isinstance(value, Undecided):
                value = value or other
            elif other is True:
                value = True
            else:
                value = self._since(start)
        return value

    def _both(self) -> Any:
        value = self._comparison()
        while self._take("&&"):
            other = self._comparison()
            if not isinstance(value, Undecided):
                value = value and other
            elif isinstance(other, Undecided):
                value = Undecided(value.needs + other.needs)
            elif not other:
                value = other
        return value

    def _comparison(self) -> Any:
        start, value = self._at, self._operand()
        while operator := self._take("==", "!=", "<", ">", "<=", ">="):
            other = self._operand()
            if isinstance(value, Undecided) or isinstance(other, Undecided) or operator not in ("==", "!="):
                value = self._since(start)
            else:
                same = _plain(value) == _plain(other) or (value in (None, False) and other in (None, False, ""))
                value = same == (operator == "==")
        return value

    def _operand(self) -> Any:
        start, token = self._at, self._take()
        if token == "!":
            value = self._operand()
            return self._since(start) if isinstance(value, Undecided) else not value
        if token == "(":
            value = self.either()
            self._take(")")
            return value
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token in _CONSTANTS or _NUMBER.fullmatch(token):
            return _CONSTANTS[token] if token in _CONSTANTS else json.loads(token)
        return self._call(token.lower(), start) if self._take("(") else self._lookup(token, start)

    def _call(self, name: str, start: int) -> Any:
        arguments = []
        while not self._take(")"):
            arguments.append(self.either())
            self._take(",")
        decided = name in _FUNCTIONS and not any(isinstance(argument, Undecided) for argument in arguments)
        return _FUNCTIONS[name](*arguments) if decided else self._since(start)

    def _lookup(self, name: str, start: int) -> Any:
        keys = name.split(".")
        while self._take("["):
            keys.append(text_of(self.either()))
            self._take("]")
        value: Any = self._contexts
        for key in keys:
            if not isinstance(value, Mapping) or key not in value:
                # A matrix or a list of inputs is known whole, so what it lacks is null.
                return None if keys[0] in ("matrix", "inputs") and keys[0] in self._contexts else self._since(start)
            value = value[key]
        return self._since(start) if "${EXPRESSION}" in str(value) or "${{" in str(value) else value
