"""Shell syntax, and the words that it expands to."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_WORD = 10_000
FAILS = re.compile(
    r"""(?mx) \b(?:exit|return)[ \t(]+"?[1-9$]
    | (?:^|[;{(&|]|\bthen|\belse) [ \t]* (?: (?:false|die|fail|abort|fatal)\b(?!=) | exit[ \t]*(?:$|[;})]) )"""
)
"""Code that fails on purpose."""
_PLAIN = re.compile(r"[\w./:-]+")


class Glob(str):
    """A word with a wildcard outside quotes, which the shell replaces with the names of files."""


def for_shell(word: str) -> str:
    """Quotes a word for a shell, but leaves it its variables, command substitutions and unquoted wildcards."""
    if isinstance(word, Glob) or (word.startswith("$(") and word.endswith(")")):
        return word
    if re.search(r"\$[\w{(]", word):
        return '"' + word.replace('"', '\\"') + '"'
    return shlex.quote(word)


@lru_cache(maxsize=512)
def syntax_tree(source: bytes) -> Node:
    return Parser(Language(tree_sitter_bash.language())).parse(source + b"\n").root_node


@lru_cache(maxsize=1024)
def names_in(code: str) -> tuple[str, ...]:
    """Returns the named variables that the code reads."""
    return tuple(dict.fromkeys(re.findall(r"\$\{?([A-Za-z_]\w*)", code)))


@lru_cache(maxsize=16_384)  # a script is walked once for each call
def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@lru_cache(maxsize=16_384)
def parts(node: Node) -> tuple[Node, ...]:
    return tuple(child for child in node.named_children if child.type != "comment")


def split(line: str) -> list[str]:
    """Words as a shell would cut them; where the quotes do not pair up, at blanks."""
    if not re.search(r"[\"'\\]", line):
        return line[:MAX_WORD].split()
    try:
        return shlex.split(line[:MAX_WORD])
    except ValueError:
        return line[:MAX_WORD].split()


def arguments(words: Sequence[str]) -> dict[str, str]:
    """The variables that a script or a function gets from its call."""
    return {"@": shlex.join(words), "*": " ".join(words)} | dict(zip("123456789", [*words, *[""] * 9], strict=False))


def expand(node: Node, variables: Mapping[str, str]) -> list[str]:
    """What is not known stays as it is written, with its `$`."""
    if _PLAIN.fullmatch(written := text(node)) and len(written) <= MAX_WORD:
        return [written]
    if node.type in ("command_name", "array"):
        return [word for part in parts(node) for word in expand(part, variables)]
    value = _value(node, variables)[:MAX_WORD]
    if node.type in ("simple_expansion", "expansion") or re.fullmatch(r'"\$(@|\{@\}|\{\w+\[@\]\})"', written):
        return [value] if "$(" in value else split(value)
    is_glob = value == written and re.search(r"[*?{]", value) and not re.search(r"[\s\"'$`]", value)
    return [Glob(value) if is_glob else value]


def _value(node: Node, variables: Mapping[str, str]) -> str:
    written = text(node)
    match node.type:
        case "raw_string":
            return written[1:-1]
        case "string" | "concatenation":
            return "".join(_piece(child, variables) for child in node.children if child.type != '"')
        case "simple_expansion" | "expansion":
            found = re.fullmatch(r"\s*\$\{?([\w@*]+)(?:\[@\])?(?::?[-=](.*))?\}?", written.removesuffix("}"), re.DOTALL)
            if not found:
                return written
            name, fallback = found.groups()
            return variables.get(name, written) if fallback is None else variables.get(name) or fallback.strip("\"'")
        case "command_substitution":
            if found := re.fullmatch(r"\s*(?:\$\(|`) *(?:which|command -v) +([\w.-]+) *[)`]", written):
                return found[1]
            return written if written.lstrip().startswith("$") else f"$({written.strip('`')})"
        case "string_content":
            return re.sub(r'\\(["\\])', r"\1", written)
        case "word":
            return re.sub(r"\\(.)", r"\1", written)
    return written


def _piece(node: Node, variables: Mapping[str, str]) -> str:
    """Inside quotes, the grammar drops the blanks between pieces, or counts them as part of an expansion."""
    value, before = _value(node, variables), node.prev_sibling
    if node.type != "string_content" and text(node).startswith(" "):
        return " " + value.lstrip(" ")
    return " " + value if before and before.end_byte < node.start_byte else value


def outcome(test: Node, variables: Mapping[str, str]) -> bool | None:
    """Returns whether `[ A = B ]`, `[ A != B ]`, `[ -n A ]` or `[ -z A ]` holds. None if that is not known."""
    if test.type != "test_command" or len(parts(test)) != 1:
        return None
    expression = parts(test)[0]
    operator = text(expression.child_by_field_name("operator"))
    operands = [part for part in parts(expression) if part.type != "test_operator"]
    values = [_value(operand, variables) for operand in operands]
    if any(re.search(r"[$*?`]", value) for value in values):
        return None
    match operator, values:
        case ("=" | "==" | "!=", [left, right]):
            return (left.strip("\"'") == right.strip("\"'")) == (operator != "!=")
        case ("-n" | "-z", [value]):
            return bool(value) == (operator == "-n")
    return None
