"""The commands that a shell script runs, and whether the failure of each one fails the script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from tree_sitter import Node

from iffgate.gather.checks.project import join
from iffgate.gather.checks.script import ShellCommand
from iffgate.gather.checks.shell_words import FAILS, arguments, expand, parts, syntax_tree, text
from iffgate.util.text import quoted

MAX_CALL_DEPTH = 8
MAX_LOOP_VALUES = 12
MAX_STEPS = 100_000

_READS_STATUS = re.compile(r"\$\?|\$\{\?\}|PIPESTATUS")
_FILE_TEST = re.compile(r"\[+ +-[defx] |^(?:command -v|which|type|hash) ")
_STOPS_ON_SUCCESS = re.compile(r"(?:&&|then)\s*(?:break|exit 0)")
_BLOCKS = ("program", "compound_statement", "do_group", "else_clause")


@dataclass(frozen=True)
class _Fate:
    """What surrounds a piece of the script."""

    muted: str = ""
    lost: str = ""
    """Why its status is lost although its output is read."""
    piped: bool = False
    last: bool = True
    """Its status is the script's, or is looked at."""
    conditions: tuple[str, ...] = ()
    retried: bool = False
    writes: tuple[str, ...] = ()
    input: str = ""
    depth: int = 0

    def but(self, reason: str) -> "_Fate":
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
    _source: bytes = b""
    _steps: int = 0

    def commands(self, script: str) -> Iterator[ShellCommand]:
        self._source = script.encode(errors="replace")
        return self._walk(syntax_tree(self._source), _Fate())

    def _walk(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise RecursionError("a script runs too many commands to follow")
        if node.type in _BLOCKS or node.type == "ERROR":
            return self._sequence(parts(node), fate)
        return getattr(self, f"_{node.type}", self._substitutions)(node, fate)

    def _sequence(self, statements: Sequence[Node], fate: _Fate) -> Iterator[ShellCommand]:
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            own = replace(fate, last=fate.last and following is None)
            if following and _READS_STATUS.search(text(following)) and self._fails_after(statement):
                own = replace(own, last=True)
            if (after := statement.next_sibling) and after.type == "&" and b"wait" not in self._rest(statement):
                own = own.but("it runs in the background, and nothing waits for it")
            yield from self._walk(statement, own)

    def _rest(self, node: Node) -> bytes:
        return self._source[node.end_byte : node.end_byte + 20_000]

    def _fails_after(self, node: Node) -> bool:
        """Whether the rest of the script can still fail on purpose."""
        rest = self._rest(node).decode(errors="replace")
        return bool(FAILS.search(rest) or rest.strip().rpartition("\n")[2].lstrip().startswith(("[", "test ", "((")))

    def _fails(self, node: Node) -> bool:
        """Whether a handler passes the failure on: at once, through a function, or by noting it for later."""
        code = text(node)
        called = (text(body) for name, body in self._functions.items() if name in code)
        noted = re.search(r"\w\+?=|\+\+|\btouch\b", code) and self._fails_after(node)
        return bool(noted) or any(FAILS.search(piece) for piece in (code, *called))

    def _list(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        left, right = parts(node)[0], parts(node)[-1]
        if any(child.type == "||" for child in node.children):
            if self._fails(right):
                own = replace(fate, last=True)
            elif text(left).split()[:1] == text(right).split()[:1]:
                own = replace(fate, retried=True)
            else:
                own = fate.but(f"its failure is swallowed by {quoted('|| ' + text(right), 60)}")
            yield from self._walk(left, own)
            never = text(left) in ("true", ":")
            yield from self._branch([right], fate.but("it stands after `true ||`") if never else fate, left)
        else:
            # `set -e` passes over a failure on the left of `&&`.
            passed_over = "a failure before `&&` does not stop the script, and later commands set its status"
            yield from self._walk(left, fate if fate.last else fate.but(passed_over))
            yield from self._branch([right], fate, left) if _is_test(left) else self._walk(right, fate)

    def _branch(self, statements: Sequence[Node], fate: _Fate, condition: Node) -> Iterator[ShellCommand]:
        """Statements that may not run. An `exit 0` among them does not end the script for sure."""
        ended = self._ended
        tests = (text(condition),) if _is_test(condition) and not _FILE_TEST.search(text(condition)) else ()
        yield from self._sequence(statements, replace(fate, conditions=fate.conditions + tests))
        if self._ended != ended:
            self._exits_if += tests
        self._ended = ended

    def _if_statement(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        then = next((child.start_byte for child in node.children if child.type == "then"), node.end_byte)
        tests = [part for part in parts(node) if part.start_byte < then]
        others = [part for part in parts(node) if part.type in ("elif_clause", "else_clause")]
        body = [part for part in parts(node) if part.start_byte > then and part not in others]
        if not tests:
            return
        handled = any(map(self._fails, body + others)) or (b"exit 0" in (node.text or b"") and self._fails_after(node))
        tested = replace(fate, last=True) if handled else fate.but("it is the condition of an `if` that never fails")
        yield from self._sequence(tests, tested)
        never = text(tests[-1]) == "false"
        yield from self._branch(body, fate.but("it stands under `if false`") if never else fate, tests[-1])
        for other in others:
            yield from self._branch([other], fate, tests[-1])

    _elif_clause = _if_statement

    def _while_statement(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        *tests, body = parts(node)
        yield from self._sequence(tests, replace(fate, last=True, retried=text(node).startswith("until")))
        yield from self._branch([body], fate, body)

    def _for_statement(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        body = parts(node)[-1]
        values = [word for value in node.children_by_field_name("value") for word in expand(value, self.variables)]
        if _STOPS_ON_SUCCESS.search(text(body)):
            fate, values = replace(fate, retried=True), values[:1]
        for value in values[:MAX_LOOP_VALUES] or ["$?"]:
            self.variables[text(node.child_by_field_name("variable"))] = value
            yield from self._branch([body], fate, body)

    def _case_statement(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        subject = "".join(expand(parts(node)[0], self.variables))
        for item in parts(node)[1:]:
            patterns = item.children_by_field_name("value")
            chosen = any(fnmatchcase(subject, text(pattern).strip("\"'")) for pattern in patterns)
            if chosen or "$" in subject:
                yield from self._branch([part for part in parts(item) if part not in patterns], fate, item)
            if chosen and "$" not in subject:
                return

    def _pipeline(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        *firsts, final = parts(node)
        lost = f"its status is lost in the pipe to {quoted(text(final), 40)}, as `pipefail` is not set"
        kept = self.pipefail or b"PIPESTATUS" in self._rest(node)
        tee = tuple(word for word in text(final).split()[1:] if text(final).startswith("tee "))
        for part in firsts:
            yield from self._walk(part, replace(fate, writes=tee, piped=True, lost=fate.lost or lost * (not kept)))
        yield from self._walk(final, fate)

    def _negated_command(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        """`! gofmt -l . | grep .` is a check, and `! pytest` is none."""
        piped = "|" in text(node.parent) or "$(" in text(node) or (node.parent and "if" in node.parent.type)
        return self._sequence(parts(node), fate if piped else fate.but("`!` turns its failure into success"))

    def _subshell(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        inner = replace(self, variables=dict(self.variables))
        yield from inner._sequence(parts(node), replace(fate, last=fate.last or self.errexit))
        self._steps = inner._steps

    def _redirected_statement(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        redirects = [inner for part in parts(node)[1:] for inner in (part, *parts(part))]
        writes = tuple(
            word
            for redirect in redirects
            if redirect.type == "file_redirect" and ">" in text(redirect)
            for word in expand(parts(redirect)[-1], self.variables)
        )
        document = "".join(text(redirect) for redirect in redirects if redirect.type == "heredoc_body")
        return self._walk(parts(node)[0], replace(fate, writes=writes, input=document))

    def _function_definition(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        self._functions[text(node.child_by_field_name("name"))] = node.child_by_field_name("body") or node
        return iter(())

    def _variable_assignment(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        yield from self._substitutions(node, replace(fate, last=fate.last or self._fails_after(node)))
        self.variables |= self._assigned(node)

    def _declaration_command(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        return self._sequence(parts(node), fate)

    def _assigned(self, node: Node) -> dict[str, str]:
        name, value = text(node.child_by_field_name("name")), node.child_by_field_name("value")
        before = [self.variables.get(name, "")] if any(child.type == "+=" for child in node.children) else []
        return {name: " ".join(before + (expand(value, self.variables) if value else []))}

    def _substitutions(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        """`test -z "$(gofmt -l .)"` fails on what the inner command prints."""
        for part in parts(node):
            if part.type in ("command_substitution", "process_substitution"):
                yield from replace(self, pipefail=True)._sequence(parts(part), replace(fate, writes=(), piped=True))
            else:
                yield from self._substitutions(part, fate)

    def _command(self, node: Node, fate: _Fate) -> Iterator[ShellCommand]:
        variables, words = dict(self.variables), []
        for part in parts(node):
            if part.type == "variable_assignment":
                variables |= self._assigned(part)
            elif not part.type.endswith("redirect"):
                words += expand(part, self.variables)
        if not words or self._builtin(words, text(node)):
            return
        yield from self._substitutions(node, fate.but("only its output is used") if words[0] == "echo" else fate)
        if words[0] in self._functions and fate.depth < MAX_CALL_DEPTH:
            self.variables |= arguments(words[1:])
            ended = self._ended
            yield from self._walk(self._functions[words[0]], replace(fate, depth=fate.depth + 1))
            self._ended = ended
            return
        unheeded = "" if fate.last or self.errexit else "the script goes on after a failure, as `set -e` is not on"
        muted = fate.muted or self._ended or unheeded
        yield ShellCommand(
            tuple(words),
            variables,
            self.folder,
            node.start_point.row,
            fate.lost or muted,
            muted or ("" if fate.piped or fate.writes else "it only prints, and nothing looks at what it prints"),
            fate.conditions + self._exits_if,
            fate.retried,
            fate.writes,
            fate.input,
        )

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
            case ["popd"]:
                self.folder = ""
            case ["exit", "0"] | ["exit"]:
                self._ended = f"{quoted(code)} ends the script before it"
            case ["trap", action, *_] if re.search(r"\bexit 0\b", action):
                self._ended = f"{quoted(code)} makes the script succeed"
            case _:
                return False
        return True


def _is_test(node: Node) -> bool:
    return node.type == "test_command" or text(node).startswith("test ")
