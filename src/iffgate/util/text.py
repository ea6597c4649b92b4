"""Text as people save it, and untrusted text made safe to show."""

import codecs
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from iffgate.util.errors import UsageError

MAX_DOCUMENT_BYTES = 1 << 20

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPE_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]"
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_WORD = r"[A-Z]{2,}s(?![a-z])|[A-Z][A-Z0-9]*(?![a-z0-9])|[A-Z]?[a-z0-9]+|[^\W\x00-\x7f]+"


def wide_encoding(start: bytes) -> str | None:
    """The encoding that a byte order mark, or the zero bytes of unmarked UTF-16, gives away."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:16:2], start[1:16:2]
    if len(odd) >= 2 and all(even) and not any(odd):
        return "utf-16-le"
    if len(odd) >= 2 and all(odd) and not any(even):
        return "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or a Western code page, with its line ends kept."""
    if encoding := wide_encoding(data[:16]):
        return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_stray_bytes_as_windows_1252())


@cache
def _stray_bytes_as_windows_1252() -> str:
    """A table in which all characters stand for themselves, but the surrogates that stand for undecoded bytes."""
    return "".join(map(chr, range(0xDC80))) + bytes(range(0x80, 0x100)).decode("cp1252", "replace")


def decode_document(data: bytes, name: str) -> str:
    """The text of a file that a person wrote (policy, task, description), with plain line ends."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def read_document(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            return decode_document(file.read(MAX_DOCUMENT_BYTES + 1), str(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def strip_colour(text: str) -> str:
    return re.sub(_ESCAPE_CODES, "", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """Text that cannot drive a terminal, reorder itself or fail to encode. Tabs and line feeds stay."""
    if text.isprintable() or text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNPRINTABLE, "\ufffd", strip_colour(text).replace("\r\n", "\n"))


def log_safe(text: str) -> str:
    """Text in which a CI runner finds no command: no line starts with `::`, and `##[` appears nowhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", re.sub(r"##(?=(?:vso)?\[)", "## ", printable(text)))


def log_safe_json(text: str) -> str:
    """The same JSON, with `##[` spelt so that a CI runner does not take it for a command."""
    return text.replace("##[", "#\\u0023[")


def one_line(text: str, limit: int = 300) -> str:
    line = " ".join(printable(text[: limit * 8]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cut_bytes(text: str, limit: int) -> str:
    """The longest start of the text that fits in `limit` bytes of UTF-8, with an ellipsis if it was cut."""
    data = text.encode(errors="replace")
    return text if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "…"


def words_in(text: str, also: str = "") -> list[str]:
    """Returns the runs of letters, digits, underscores and the characters in `also`, several times faster than `re`."""
    spaced = text.encode(errors="replace").translate(_blanks_between_words(also)).decode()
    if spaced.isascii():
        return spaced.split()
    find = re.compile(rf"[\w{re.escape(also)}]+").findall
    return [word for piece in spaced.split() for word in ((piece,) if piece.isascii() else find(piece))]


@cache
def _blanks_between_words(also: str) -> bytes:
    return bytes(n if n > 0x7F or chr(n).isalnum() or chr(n) in f"_{also}" else 0x20 for n in range(256))


def split_words(name: str) -> list[str]:
    """The words of a name, in lower case: `failOnError` and `FAIL_ON_ERROR` both give fail, on and error.

    Digits stay in their word, because `win32`, `flake8` and `e2e` are names of things.
    """
    return [word.lower() for word in re.findall(_WORD, name)]


def quoted(text: str, limit: int = 160) -> str:
    """A name or a piece of code inside a message. Renderers show it as code."""
    return "`" + (one_line(text, limit).replace("`", "'") or " ") + "`"


def count(number: int, one: str, many: str | None = None) -> str:
    """`count(2, "file")` is "2 files"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    """`some(list("abcde"))` is "a, b, c and 2 more"."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggest(wrong: str, right: Iterable[str]) -> str:
    """The end of an error message about an unknown name: the nearest right one."""
    from difflib import get_close_matches

    nearest = get_close_matches(wrong.lower(), sorted(right), n=1, cutoff=0)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
