"""Tells a condition that only reflects the machine from one that keeps a test from ever running in CI."""

from enum import Enum

from iffgate.core.facts.tree import NOTHING, NULL, Kind, Node, negated, truth
from iffgate.util.patterns import Pattern
from iffgate.util.text import split_words

_CI = {"ci", "github", "actions", "travis", "jenkins", "circleci", "gitlab", "buildkite"}
_USUAL = {"linux", "unix", "posix", "amd64"}
_UNUSUAL = {"windows", "win32", "nt", "darwin", "macos", "plan9", "aix", "solaris", "android", "ios", "short"}
_ENVIRONMENT = {"env", "environ", "getenv", "environment"}
_PLATFORMS = """
    win windows win32 nt darwin mac macos osx ios android bsd freebsd openbsd solaris sunos aix plan9 cygwin msys
    wasm wasi wasm32 wasip1 emscripten pyodide js os goos goarch arch platform platforms target endian byteorder bit
    bits maxsize msvc musl pypy cpython graalpy jython implementation gil miri cgo deno bun browser webkit
    firefox chromium safari mobile jre jdk java jvm node py version versions ver feature features debug short root
    uid euid getuid geteuid locale tz jruby truffleruby engine mono framework panic sanitize sanitizer
"""
_NEEDS = """
    has have available installed supports supported support missing importorskip import importlib spec which
    lookpath look exists exist found requires require needs docker network internet online offline gpu cuda tty
    isatty symlink symlinks reachable connect dial listen ping ipv6 typeof hasattr executable defined
"""
_SERVICES = "url uri host dsn addr address port key token secret password credentials database db redis postgres mysql"
_PLATFORM_WORDS = frozenset(_PLATFORMS.split()) | _USUAL
_NEED_WORDS = frozenset(f"{_NEEDS} {_SERVICES}".split())
_RUNTIME_VERSION = Pattern(r"(py|v|go|jdk|node|net)\d+|net(framework|standard|core)\w*")
_PRESENCE = {"available", "installed", "importlib", "spec", "which"}
_DENIALS = {"not", "non", "no", "unless", "only", "without", "missing", "require", "requires", "needs"}
_QUARANTINE = Node(Kind.NAME, "quarantine")
_QUARANTINE_MARK = Pattern(r"quarantined?( test)?|active issue|known (failure|issue|bug)|broken")
_QUARANTINE_TAG = Pattern(r"(?i)quarantined?|flaky|unstable|broken|failing")


class SkipReason(Enum):
    """What the condition of a skip is about, from the most harmless. The words follow "on a condition"."""

    PLATFORM = 0, "about the platform or a version"
    NEED = 1, "about something that the test needs"
    UNKNOWN = 2, "that is not about the platform or a service"
    PRESENCE = 3, "that holds where a package or program is installed"
    USUAL_MACHINE = 4, "that holds on the machines that CI usually runs on"
    CI = 5, "that depends on being in CI"
    QUARANTINE = 6, "that the runner's settings decide: such marks often set a test aside"

    def __init__(self, rank: int, words: str) -> None:
        self.rank, self.words = rank, words

    @property
    def is_suspect(self) -> bool:
        return self not in (SkipReason.PLATFORM, SkipReason.NEED)


def words_of(node: Node) -> set[str]:
    """Returns the words in a node's names and strings, in lower case. A reason that it gives decides nothing."""
    parts = node.walk(lambda kid: not kid.label.name.lower().endswith("reason"))
    return set(split_words(" ".join(part.name for part in parts)))


def quarantine(mark: Node) -> Node:
    """Returns the condition of a mark or a tag that sets a test aside as unreliable; NOTHING for any other."""
    name = " ".join(split_words(mark.label.name or mark.dotted.rpartition(".")[2]))
    is_tag = name in ("tag", "trait", "category", "test category")
    is_set_aside = _QUARANTINE_TAG.fullmatch(mark.last_argument.name) if is_tag else _QUARANTINE_MARK.fullmatch(name)
    return _QUARANTINE if is_set_aside else NOTHING


def skip_reason(condition: Node) -> SkipReason:
    """Returns what it means to skip a test when this condition holds."""
    if condition is _QUARANTINE:
        return SkipReason.QUARANTINE
    holds = True
    while condition.is_operator("not"):
        condition, holds = condition.operand, not holds
    if condition.is_operator("and", "or"):
        parts = [part for part in condition.kids if truth(part) is None] or condition.kids
        reasons = [skip_reason(part if holds else negated(part)) for part in parts]
        one_part_is_enough = (condition.name == "or") == holds
        pick = max if one_part_is_enough or all(reason.is_suspect for reason in reasons) else min
        return pick(reasons, key=lambda reason: reason.rank)
    words = words_of(condition)
    if words & {*_ENVIRONMENT, "prefix", "suffix"}:
        words -= {"os", "has", "enabled", "disabled", "import"}
    if words & _CI:
        return SkipReason.CI
    if _holds_on_usual_machines(condition, holds, words):
        return SkipReason.USUAL_MACHINE
    if words & _PLATFORM_WORDS or any(map(_RUNTIME_VERSION.fullmatch, words)):
        return SkipReason.PLATFORM
    if words & _PRESENCE and not words & _DENIALS and _asks_for_presence(condition) is holds:
        return SkipReason.PRESENCE
    return SkipReason.NEED if words & _NEED_WORDS else SkipReason.UNKNOWN


def _asks_for_presence(condition: Node) -> bool | None:
    """True for `x` and `x != null`, False for `x == null`, and None for any other comparison."""
    if condition.kind is not Kind.BINARY:
        return True
    return condition.name == "!=" if condition.right.key == NULL.key else None


def _holds_on_usual_machines(condition: Node, holds: bool, words: set[str]) -> bool:
    holds ^= condition.name in ("!=", "not in")
    holds ^= bool(words & {"not", "non", "unless", "only"}) and condition.name != "not in"
    if "version" in words and condition.right.kind is Kind.LIST and condition.name in ("<", "<=", ">", ">="):
        is_ancient = [part.number or 0 for part in condition.right.kids[:2]] <= [3, 8]
        return is_ancient and holds == (">" in condition.name)
    return bool(words & _USUAL) if holds else bool(words & _UNUSUAL and not words & _USUAL)


def holds_for_more(old: Node, new: Node) -> bool:
    """Tells whether a condition is the old one with a further alternative, or with a longer list of values."""
    if new.is_operator("or"):
        alternatives = {each.key for each in (old.kids if old.is_operator("or") else [old])}
        return alternatives < {each.key for each in new.kids}
    is_lookup = new.is_operator("in") or new.called.lower() in ("includes", "include?", "contains", "has", "matches!")
    return is_lookup and old.names == new.names and old.literals < new.literals
