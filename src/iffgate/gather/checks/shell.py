"""The commands that a shell script runs, and whether the failure of each one fails the script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache

from tree_sitter import Node

from iffgate.gather.checks.catalogue import REPORTERS
from iffgate.gather.checks.project import join
from iffgate.gather.checks.script import ShellCommand
from iffgate.gather.checks.shell_words import (
    FAILS,
    arguments,
    expand,
    names_in,
    outcome,
    parts,
    split,
    syntax_tree,
    text,
)
from iffgate.util.records import record, replace
from iffgate.util.text import quoted

MAX_CALL_DEPTH = 8
MAX_CALLS = 40
"""Further calls of one function count as plain commands. Some scripts call one for each of hundreds of tests."""
MAX_LOOP_VALUES = 12
MAX_STEPS = 100_000

_READS_STATUS = re.compile(r"\$\?|\$\{\?\}|PIPESTATUS")
_FILE_TEST = re.compile(r"\[+ +-[defx] |^(?:command -v|which|type|hash) ")
_STOPS_ON_SUCCESS = re.compile(r"(?:&&|then)\s*(?:break|exit 0)")
_ONLY_PRINTS = re.compile(rb"(?:echo|printf)\b(?:[^$`<>]|\$(?!\())*+")
_SUBSTITUTES = re.compile(rb"[(`]")
_BLOCKS = ("program", "compound_statement", "do_group", "else_clause")


@record(slots=True)
class _Context:
    """What surrounds a piece of the script."""

    muted: str = ""
    lost: str = ""
    """Why its status is lost although its output is read."""
    piped: bool = False
    last: bool = True
    """Its status is the script's, or is looked at."""
    conditions: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    may_be_skipped: bool = False
    retried: bool = False
    writes: tuple[str, ...] = ()
    input: str = ""
    depth: int = 0

    def but(self, reason: str) -> "_Context":
        return replace(self, muted=self.muted or reason)


@dataclass
class Shell:
    """Walks a script's syntax tree. A method named after a type of node handles that type."""

    variables: dict[str, str]
    folder: str = ""
    errexit: bool = False
    pipefail: bool = False
    _ended: str = ""
    _exits_if: tuple[str, ...] = ()
    _functions: dict[str, Node] = field(default_factory=dict)
    _calls: dict[str, set[object]] = field(default_factory=dict)
    _uncertain: set[str] = field(default_factory=set)
    """Variables that were set in a branch, so their value cannot decide a later test."""
    _source: bytes = b""
    _steps: int = 0

    def commands(self, script: str) -> Iterator[ShellCommand]:
        self._source = script.encode(errors="replace")
        return self._walk(syntax_tree(self._source), _Context())

    def _walk(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise RecursionError("a script runs too many commands to follow")
        if node.type in _BLOCKS or node.type == "ERROR":
            return self._sequence(parts(node), context)
        return getattr(self, f"_{node.type}", self._substitutions)(node, context)

    def _sequence(self, statements: Sequence[Node], context: _Context) -> Iterator[ShellCommand]:
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            if not context.writes and statement.type == "command" and _ONLY_PRINTS.fullmatch(statement.text or b""):
                continue  # Most of a long script is messages.
            own = replace(context, last=False) if context.last and following else context
            if following and _READS_STATUS.search(text(following)) and self._fails_after(statement):
                own = replace(own, last=True)
            if (after := statement.next_sibling) and after.type == "&" and not self._comes_later(b"wait", statement):
                own = own.but("it runs in the background, and nothing waits for it")
            yield from self._walk(statement, own)

    def _comes_later(self, word: bytes, node: Node) -> bool:
        return self._source.find(word, node.end_byte) >= 0

    def _fails_after(self, node: Node) -> bool:
        """Tells whether the rest of the script can still fail on purpose."""
        return _last_failure(self._source) >= node.end_byte

    def _fails(self, node: Node) -> bool:
        """Tells whether a handler passes the failure on: at once, through a function, or by noting it for later."""
        code = text(node)
        if re.search(r"\w\+?=|\+\+|\btouch\b", code) and self._fails_after(node):
            return True
        called = (text(self._functions[name]) for name in re.findall(r"[\w:-]+", code) if name in self._functions)
        return any(map(_fails_on_purpose, (code, *called)))

    def _list(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        left, right = parts(node)[0], parts(node)[-1]
        if any(child.type == "||" for child in node.children):
            if self._fails(right):
                own = replace(context, last=True)
            elif text(left).split()[:1] == text(right).split()[:1]:
                own = replace(context, retried=True)
            else:
                own = context.but(f"its failure is swallowed by {quoted('|| ' + text(right), 60)}")
            yield from self._walk(left, own)
            never = text(left) in ("true", ":")
            yield from self._branch([right], context.but("it stands after `true ||`") if never else context, left)
        else:
            # `set -e` passes over a failure on the left of `&&`.
            passed_over = "a failure before `&&` does not stop the script, and later commands set its status"
            yield from self._walk(left, context if context.last else context.but(passed_over))
            if _is_test(left):
                yield from self._branch([right], context, left)
            else:
                yield from self._walk(right, replace(context, may_be_skipped=True))

    def _branch(self, statements: Sequence[Node], context: _Context, condition: Node) -> Iterator[ShellCommand]:
        """Statements that may not run. An `exit 0` among them does not end the script for sure."""
        ended = self._ended
        tests = (text(condition),) if _is_test(condition) and not _FILE_TEST.search(text(condition)) else ()
        yield from self._sequence(
            statements, replace(context, conditions=context.conditions + tests, may_be_skipped=True)
        )
        if self._ended != ended:
            self._exits_if += tests
        self._ended = ended

    def _if_statement(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        then = next((child.start_byte for child in node.children if child.type == "then"), node.end_byte)
        tests = [part for part in parts(node) if part.start_byte < then]
        others = [part for part in parts(node) if part.type in ("elif_clause", "else_clause")]
        body = [part for part in parts(node) if part.start_byte > then and part not in others]
        if not tests:
            return
        handled = any(map(self._fails, body + others)) or (b"exit 0" in (node.text or b"") and self._fails_after(node))
        tested = (
            replace(context, last=True) if handled else context.but("it is the condition of an `if` that never fails")
        )
        yield from self._sequence(tests, tested)
        is_certain = len(tests) == 1 and self._uncertain.isdisjoint(names_in(text(tests[0])))
        if is_certain and (holds := outcome(tests[0], self.variables)) is not None:
            yield from self._sequence(body if holds else others, context)
            return
        own = context.but("it stands under `if false`") if text(tests[-1]) == "false" else context
        yield from self._branch(body, own, tests[-1])
        for other in others:
            otherwise = (*context.branches, f"not {text(tests[-1])}")
            yield from self._branch([other], replace(context, branches=otherwise), tests[-1])

    _elif_clause = _if_statement

    def _while_statement(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        *tests, body = parts(node)
        yield from self._sequence(tests, replace(context, last=True, retried=text(node).startswith("until")))
        yield from self._branch([body], context, body)

    def _for_statement(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        body = parts(node)[-1]
        values = [word for value in node.children_by_field_name("value") for word in expand(value, self.variables)]
        if _STOPS_ON_SUCCESS.search(text(body)):
            context, values = replace(context, retried=True), values[:1]
        for value in values[:MAX_LOOP_VALUES] or ["$?"]:
            self.variables[text(node.child_by_field_name("variable"))] = value
            yield from self._branch([body], context, body)

    def _case_statement(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        subject = "".join(expand(parts(node)[0], self.variables))
        for item in parts(node)[1:]:
            patterns = item.children_by_field_name("value")
            chosen = any(fnmatchcase(subject, text(pattern).strip("\"'")) for pattern in patterns)
            if chosen or "$" in subject:
                yield from self._branch([part for part in parts(item) if part not in patterns], context, item)
            if chosen and "$" not in subject:
                return

    def _pipeline(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        *firsts, final = parts(node)
        lost = context.lost
        is_unfiltered = all(text(part).startswith("tee ") for part in firsts[1:])
        is_reported = is_unfiltered and re.match(rf"(\S*/)?({'|'.join(REPORTERS)})(\s|$)", text(final))
        if not (lost or self.pipefail or is_reported) and not self._comes_later(b"PIPESTATUS", node):
            lost = f"its status is lost in the pipe to {quoted(text(final), 40)}, as `pipefail` is not set"
        tee = tuple(text(final).split()[1:]) if text(final).startswith("tee ") else ()
        for part in firsts:
            yield from self._walk(part, replace(context, writes=tee, piped=True, lost=lost))
        yield from self._walk(final, context)

    def _negated_command(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        """`! gofmt -l . | grep .` is a check, and `! pytest` is none."""
        piped = "|" in text(node.parent) or "$(" in text(node) or (node.parent and "if" in node.parent.type)
        return self._sequence(parts(node), context if piped else context.but("`!` turns its failure into success"))

    def _subshell(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        inner = replace(self, variables=dict(self.variables))
        yield from inner._sequence(parts(node), replace(context, last=context.last or self.errexit))
        self._steps = inner._steps

    def _redirected_statement(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        redirects = [inner for part in parts(node)[1:] for inner in (part, *parts(part))]
        writes = tuple(
            word
            for redirect in redirects
            if redirect.type == "file_redirect" and ">" in text(redirect)
            for word in expand(parts(redirect)[-1], self.variables)
        )
        document = "".join(text(redirect) for redirect in redirects if redirect.type == "heredoc_body")
        return self._walk(parts(node)[0], replace(context, writes=writes, input=document))

    def _function_definition(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        self._functions[text(node.child_by_field_name("name"))] = node.child_by_field_name("body") or node
        return iter(())

    def _variable_assignment(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        yield from self._substitutions(node, replace(context, last=context.last or self._fails_after(node)))
        assigned = self._assigned(node)
        self.variables |= assigned
        if context.may_be_skipped:
            self._uncertain |= assigned.keys()

    def _declaration_command(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        return self._sequence(parts(node), context)

    def _assigned(self, node: Node) -> dict[str, str]:
        name, value = text(node.child_by_field_name("name")), node.child_by_field_name("value")
        before = [self.variables.get(name, "")] if any(child.type == "+=" for child in node.children) else []
        return {name: " ".join(before + (expand(value, self.variables) if value else []))}

    def _substitutions(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        """`test -z "$(gofmt -l .)"` fails on what the inner command prints."""
        if not _SUBSTITUTES.search(node.text or b""):
            return
        for part in parts(node):
            if part.type in ("command_substitution", "process_substitution"):
                # `set -e` does not hold inside, so only the last command's status comes out.
                inside = replace(context, writes=(), piped=True, last=context.last or self.errexit)
                yield from replace(self, pipefail=True, errexit=False)._sequence(parts(part), inside)
            else:
                yield from self._substitutions(part, context)

    def _command(self, node: Node, context: _Context) -> Iterator[ShellCommand]:
        variables, words = dict(self.variables), []
        for part in parts(node):
            if part.type == "variable_assignment":
                variables |= self._assigned(part)
            elif not part.type.endswith("redirect"):
                words += expand(part, self.variables)
        if not words or self._builtin(words, text(node)):
            return
        yield from self._substitutions(node, context.but("only its output is used") if words[0] == "echo" else context)
        is_followed = context.depth < MAX_CALL_DEPTH and len(self._calls.get(words[0], ())) < MAX_CALLS
        if words[0] in self._functions and is_followed:
            yield from self._function_call(words, context)
            return
        unheeded = "" if context.last or self.errexit else "the script goes on after a failure, as `set -e` is not on"
        muted = context.muted or self._ended or unheeded
        yield ShellCommand(
            tuple(words),
            variables,
            self.folder,
            node.start_point.row,
            context.lost or muted,
            muted or ("" if context.piped or context.writes else "it only prints, and nothing looks at what it prints"),
            context.conditions + self._exits_if,
            context.retried,
            context.writes,
            context.input,
            context.branches,
        )

    def _function_call(self, words: Sequence[str], context: _Context) -> Iterator[ShellCommand]:
        """Follows each call only once, or functions that call each other would multiply the work."""
        body = self._functions[words[0]]
        values = tuple(map(self.variables.get, names_in(text(body))))
        is_muted = bool(context.muted or context.lost or self._ended)
        call = (tuple(words), values, self.folder, is_muted, context.last, context.retried, len(context.conditions))
        if call in (calls := self._calls.setdefault(words[0], set())):
            return
        calls.add(call)
        outer = {name: self.variables.pop(name) for name in arguments(()) if name in self.variables}
        self.variables |= arguments(words[1:])
        ended = self._ended
        yield from self._walk(body, replace(context, depth=context.depth + 1))
        self._ended = ended
        self.variables |= outer

    def _builtin(self, words: Sequence[str], code: str) -> bool:
        match words:
            case ["set", *options]:
                for option, value in zip(options, [*options[1:], ""], strict=False):
                    if re.fullmatch(r"[-+][a-zA-Z]+", option):
                        on = option[0] == "-"
                        self.errexit = on if "e" in option or value == "errexit" else self.errexit
                        self.pipefail = on if value == "pipefail" else self.pipefail
            case ["cd" | "pushd", folder, *_]:
                self.folder = "" if "$" in folder or folder == "-" else join(self.folder, folder)
            case ["shift", *number]:
                dropped = int(number[0]) if number and number[0].isdecimal() else 1
                if "@" in self.variables:
                    self.variables |= arguments(split(self.variables["@"])[dropped:])
            case ["popd"]:
                self.folder = ""
            case ["exit", "0"] | ["exit"]:
                self._ended = f"{quoted(code)} ends the script before it"
            case ["trap", action, *_] if re.search(r"\bexit 0\b", action):
                self._ended = f"{quoted(code)} makes the script succeed"
            case _:
                return False
        return True


@lru_cache(maxsize=64)
def _last_failure(source: bytes) -> int:
    """Returns the offset of the last code that fails on purpose, or -1. A test on the last line is such code."""
    script = source.decode("latin-1").rstrip()  # One character for each byte.
    last_line = script.rfind("\n") + 1
    if script[last_line:].lstrip().startswith(("[", "test ", "((")):
        return max(last_line, *(found.start() for found in FAILS.finditer(script)), 0)
    return max((found.start() for found in FAILS.finditer(script)), default=-1)


@lru_cache(maxsize=4096)
def _fails_on_purpose(code: str) -> bool:
    return bool(FAILS.search(code))


def _is_test(node: Node) -> bool:
    return node.type == "test_command" or text(node).startswith("test ")
