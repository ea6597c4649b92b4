"""Settings files as plain data: mappings, lists, text, numbers and switches."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from posixpath import basename
from typing import Any

from iffgate.core import ecosystems
from iffgate.util.errors import UsageError

UNKNOWN = "$?"
"""Stands for a value that only running the file would give. As a key, it says that a mapping has more keys."""

_JSON_NOISE = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*+[}\]])')
_TOML_PIECE = re.compile(
    r"""(?sx) "{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z) | '{3}.*?(?:'{3,5}|\Z) | "(?:[^"\\\n]|\\.)*+"? | '[^'\n]*+'?
    | \#[^\n]* | \s+ | \w+ | ."""
)


class Unreadable(Exception):
    pass


def parse(path: str, text: str) -> tuple[Any, Any]:
    """The data, and for YAML the document that knows each key's line. Raises Unreadable, with the cause."""
    name = basename(path)
    try:
        if name.endswith((".yml", ".yaml")):
            return _yaml(text, path)
        if parser := _BY_SUFFIX.get(name.rpartition(".")[2]) or _ecosystem_parser(name):
            return parser(text), None
        if name.endswith("rc"):
            return (_json(text), None) if text.lstrip().startswith(("{", "/")) else _yaml(text, path)
        return _xml(text) if text.lstrip().startswith("<") else _lines(text), None
    except UsageError as error:
        raise Unreadable(str(error).partition(": ")[2]) from None
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except (ValueError, SyntaxError) as error:
        raise Unreadable(str(error)) from None


def _ecosystem_parser(name: str) -> Callable[[str], Any] | None:
    """An ecosystem's `settings_files` module has `PARSERS`: a function for each pattern of file names."""
    parsers = (pair for module in ecosystems.load_all("settings_files") for pair in module.PARSERS.items())
    return next((parser for pattern, parser in parsers if re.search(pattern, name)), None)


def _toml(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(_with_tables_on_one_line(text))


def _with_tables_on_one_line(toml: str) -> str:
    """TOML 1.1 lets an inline table span lines and end in a comma, which `tomllib` refuses."""
    pieces: list[str] = []
    depth = 0
    for piece in _TOML_PIECE.findall(toml):
        if depth and (piece.isspace() or piece[0] == "#"):
            continue
        if piece == "}" and pieces[-1:] == [","]:
            pieces.pop()
        depth += (piece == "{") - (piece == "}")
        pieces.append(piece)
    return "".join(pieces)


def _json(text: str) -> Any:
    """Takes comments and trailing commas, as the tools do."""
    return json.loads(_LAST_COMMA.sub(r"\1", _JSON_NOISE.sub(r"\1", text)).strip() or "{}")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]


def _yaml(text: str, path: str) -> tuple[Any, Any]:
    from iffgate.util.yaml_text import YamlText

    # GitLab's own tag; without it, what follows is a plain list that names a place in the file.
    text = re.sub(r"!reference\s*\[", "['!reference', ", text)
    document = YamlText(text, basename(path), lenient=not path.startswith(".github/workflows/"))
    return document.data, document


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(
        interpolation=None, strict=False, allow_no_value=True, inline_comment_prefixes=("#",)
    )
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError(str(error)) from None
    return {section: {key: value or "" for key, value in parser[section].items()} for section in parser.sections()}


def _xml(text: str) -> Any:
    """Each element is its text, or a mapping from its tags and `@attributes` to lists."""
    from xml.etree.ElementTree import Element, fromstring

    def plain(element: Element) -> Any:
        attributes = {} if (element.text or "").strip() else element.attrib
        children: dict[str, list[Any]] = {f"@{name}": [value] for name, value in attributes.items()}
        for child in element:
            children.setdefault(child.tag.rpartition("}")[2], []).append(plain(child))
        return children or (element.text or "").strip()

    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    return plain(fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text)))


_BY_SUFFIX: Mapping[str, Callable[[str], Any]] = {
    "toml": _toml,
    "ini": parse_ini,
    "cfg": parse_ini,
    "json": _json,
    "jsonc": _json,
    "xml": _xml,
}


def dig(data: Any, *keys: str) -> Any:
    """The value under these keys, or None. `-`, `_` and case do not tell keys apart."""
    for key in keys:
        if not isinstance(data, Mapping):
            return None
        if key in data:
            data = data[key]
        else:
            bare = _bare(key)
            data = next((value for other, value in data.items() if _bare(other) == bare), None)
    return data


@lru_cache(maxsize=4096, typed=True)
def _bare(key: object) -> str:
    return str(key).replace("-", "").replace("_", "").lower()


def table(data: Any, *keys: str) -> Mapping[str, Any]:
    found = dig(data, *keys)
    return {str(key): value for key, value in found.items()} if isinstance(found, Mapping) else {}


def items(data: Any, *keys: str) -> list[Any]:
    """The list under these keys, flattened. A single value is a list of one."""
    found = dig(data, *keys)
    if isinstance(found, list):
        return [leaf for item in found for leaf in items(item)]
    return [] if found is None else [found]


def text_of(value: Any) -> str:
    """A value as a shell or a person would write it."""
    if isinstance(value, list):
        return " ".join(map(text_of, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
