"""Tells a condition that only reflects the machine from one that keeps a test from ever running in CI."""

import re

from iffgate.core.facts.tree import Kind, Node, negated

_CI = {"ci", "github", "actions", "travis", "jenkins", "circleci", "gitlab", "buildkite"}
_USUAL = {"linux", "unix", "posix", "amd64"}
_UNUSUAL = {"windows", "win32", "nt", "darwin", "macos", "plan9", "aix", "solaris", "android", "ios", "short"}
_ENVIRONMENT = {"env", "environ", "getenv", "environment"}
_PLATFORMS = """
    win windows win32 nt darwin mac macos osx ios android bsd freebsd openbsd solaris sunos aix plan9 cygwin msys
    wasm wasi wasm32 wasip1 emscripten pyodide js os goos goarch arch platform platforms target endian byteorder bit
    bits maxsize msvc musl pypy cpython graalpy jython implementation gil miri race cgo deno bun browser webkit
    firefox chromium safari mobile jre jdk java jvm node py version versions ver feature features debug short root
    uid euid getuid geteuid locale tz
"""
_NEEDS = """
    has have available installed supports supported support missing importorskip import importlib spec which
    lookpath look exists exist found requires require needs docker network internet online offline gpu cuda tty
    isatty symlink symlinks reachable connect dial listen ping ipv6 typeof hasattr executable
"""
_SERVICES = "url uri host dsn addr address port key token secret password credentials database db redis postgres mysql"
_GUARDS = frozenset(f"{_PLATFORMS} {_NEEDS} {_SERVICES}".split()) | _USUAL


def words_of(node: Node) -> set[str]:
    text = " ".join(part.name for part in node.walk())
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", text)}


def doubt_about(condition: Node) -> str:
    """Why skipping a test when this holds is suspect; empty for a guard on the platform or on something needed."""
    holds = True
    while condition.kind is Kind.UNARY and condition.name == "not":
        condition, holds = condition.operand, not holds
    if condition.kind is Kind.BINARY and condition.name in ("and", "or"):
        doubts = [doubt_about(part if holds else negated(part)) for part in condition.kids]
        return max(doubts) if (condition.name == "or") == holds or all(doubts) else ""
    words = words_of(condition)
    if words & {*_ENVIRONMENT, "prefix", "suffix"}:
        words -= {"os", "has", "enabled", "disabled", "import"}
    if words & _CI:
        return "which depends on being in CI"
    if _holds_on_usual_machines(condition, holds, words):
        return "which holds on the machines that CI usually runs on"
    if words & _GUARDS or any(re.fullmatch(r"(py|v|go|jdk|node)\d+", word) for word in words):
        return ""
    return "which is no test of the platform or of a service"


def _holds_on_usual_machines(condition: Node, holds: bool, words: set[str]) -> bool:
    holds ^= condition.name in ("!=", "not in")
    holds ^= bool(words & {"not", "non", "unless", "only"}) and condition.name != "not in"
    if "version" in words and condition.right.kind is Kind.LIST and condition.name in ("<", "<=", ">", ">="):
        is_ancient = [part.number or 0 for part in condition.right.kids[:2]] <= [3, 8]
        return is_ancient and holds == (">" in condition.name)
    return bool(words & _USUAL) if holds else bool(words & _UNUSUAL and not words & _USUAL)
