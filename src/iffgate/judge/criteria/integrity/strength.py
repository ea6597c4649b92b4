"""Compares what two checks let through."""

import math
import re

from iffgate.core.facts.checks import Body, Check, Qualifier, Relation
from iffgate.core.facts.edits import COMMON
from iffgate.core.facts.tree import FALSE, NOTHING, NULL, SCALARS, TRUE, Kind, Node, truth
from iffgate.util.patterns import Pattern

_ANY_ERROR = frozenset({"", "Exception", "BaseException", "Error", "Throwable", "RuntimeException"})
_TYPE_WITH_NULL = Pattern(r"\b([Oo]bject|Optional|NoneType|None|null|undefined|type)\b")
_WILDCARD = Pattern(
    r"(.*\.)?(ANY|any\w*|Anything|Is(Int|Str|Float|List|Dict|Instance|Number|Now)|(object|array|string)Containing)"
)
_BLURRING = {
    **dict.fromkeys(("round", "floor", "trunc", "toFixed"), "rounds the result before it compares it"),
    **dict.fromkeys(("sorted", "set", "sort", "Set"), "no longer checks the order of the result"),
    **dict.fromkeys(("lower", "toLowerCase", "to_lowercase", "ToLower"), "no longer checks the case of the result"),
    **dict.fromkeys(("substring", "slice", "take", "filter"), "checks only a part of the result"),
    **dict.fromkeys(("int", "min", "max", "clamp"), "changes the result before it compares it"),
    **dict.fromkeys(("abs", "Abs"), "no longer checks the sign of the result"),
}
_DEFAULTING = ("unwrap_or", "orElse", "getOrDefault", "get", "getattr")
_UNIT = Pattern(r"(?i)duration|timedelta|timespan|secs|seconds|millis|decimal")
_MESSAGE = Pattern(r"(?i)(^|\.)(get_?)?message\b")
_ROUNDING_ERROR = 1e-6


def how_weaker(old: Check, new: Check, body: Body) -> str:
    """Completes "the check ..."; empty if the new one is no weaker, as far as can be told."""
    if old.relation is Relation.RAISES and new.qualifier == Qualifier.NO_ERROR:
        return "only asks for no error, where it asked for one"
    if Relation.UNKNOWN in (old.relation, new.relation) or is_reversed(old, new):
        return ""
    if old.relation is new.relation:
        compare = _WITHIN.get(old.relation)
        return compare(old, new, body) if compare else ""
    if new.relation.strength >= old.relation.strength and new.relation is not Relation.ONE_OF:
        return ""
    is_same_type = new.relation is Relation.TYPE and bool(new.expected.name) and new.expected.name in old.expected.name
    if (
        (is_same_type and old.expected.kind is Kind.STRING)
        or _is_not_empty(old)
        or _is_same_absence(old, new)
        or (old.relation is Relation.ONE_OF and _is_one_alternative(new, old))
        or (new.relation is Relation.TRUTH and _is_exact(old, new))
    ):
        return ""
    return f"asks for {new.relation.words}, where it asked for {old.relation.words}"


def how_vaguer(old: Check, new: Check, body: Body) -> str:
    """Like `how_weaker`, for the smaller steps that are worth a look only where there is no new code to follow."""
    if is_reversed(old, new) or Qualifier.NOT in (old.qualifier, new.qualifier):
        return ""
    before, after = (_wording(check) for check in (old, new))
    if before and after and before != after and old.relation is new.relation:
        if before in after.split("|") or set(before.split("|")) < set(after.split("|")):
            return "accepts more wordings"
        if after in before and len(after) + 3 < len(before):
            return "looks for a smaller part"
    if new.subject.names > old.subject.names and _filters(new.subject, old) and not _filters(old.subject, old):
        return "checks only a part of the result"
    had_a_demand = old.relation in (Relation.UNKNOWN, Relation.TRUTH, Relation.BOUND)
    is_as_strict = new.relation is Relation.PRESENT and new.subject.holds(old.subject) and not old.qualifier
    if had_a_demand and new.relation in (Relation.PRESENT, Relation.TYPE) and not is_as_strict:
        return f"only asks for {new.relation.words}"
    values = old.expected.literals - COMMON
    asks_for_nothing = not new.expected.names and new.expected.literals <= COMMON and new.relation is Relation.UNKNOWN
    if values and values.isdisjoint(body.literals) and asks_for_nothing and old.has_subject_of(new):
        return "no longer asks for a value"
    return ""


def _filters(value: Node, old: Check) -> bool:
    """Tells whether a value is a selection from a result. What goes into the call that gives the result is no part."""
    if value.called in ("filter", "reject", "Where") or re.search(r"\sfor\s.*\sif\s", value.text[:300], re.DOTALL):
        return True
    if value.kind in (Kind.CALL, Kind.MEMBER, Kind.INDEX) and not value.is_size:
        results = [node for node in old.subject.walk() if node.kind is Kind.CALL]
        wrapped = (each for each in value.arguments if any(map(each.holds, results)))
        return any(_filters(each, old) for each in (value.inner, *wrapped))
    return any(_filters(each, old) for each in value.kids)


def _wording(check: Check) -> str:
    """The text that a check looks for in a result or in an error's message."""
    if check.relation is Relation.RAISES:
        return check.qualifier.strip('"/').lower()
    is_text = check.relation is Relation.CONTAINS and check.expected.kind is Kind.STRING
    return check.expected.name.strip("/").lower() if is_text else ""


def is_reversed(old: Check, new: Check) -> bool:
    """Tells whether the new check asks for the opposite, as when `is None` becomes `is not None`."""
    if old.relation is Relation.EQUALS and old.expected.key == NULL.key and new.relation is Relation.TYPE:
        return new.qualifier != Qualifier.NOT and not _TYPE_WITH_NULL.search(new.expected.key)
    denials = (Relation.PRESENT, Relation.DIFFERS)
    for asks, denies in ((old, new), (new, old)):
        if asks.relation is Relation.EQUALS and denies.relation in denials:
            return asks.expected.key == (denies.expected.key or "null")
    if old.relation is Relation.EQUALS and new.relation is Relation.TRUTH and new.expected is FALSE:
        return not _is_falsy(old.expected) and old.subject.holds(new.subject)
    if old.relation is Relation.EQUALS and new.relation is Relation.TRUTH:
        return old.expected.key == NULL.key and old.has_subject_of(new)
    is_flipped = Qualifier.NOT in (old.qualifier, new.qualifier) and old.qualifier != new.qualifier
    return old.relation is new.relation and is_flipped and old.expected.key == new.expected.key


def expects_error(check: Check) -> bool:
    """To delete such a check along with the code that refused the input is a weakening, and no retirement."""
    if "deprecat" in check.expected.text.lower():
        return False  # such a warning is meant to go one day
    is_error_value = check.relation is not Relation.EQUALS or check.expected.key not in (NULL.key, FALSE.key)
    return check.relation is Relation.RAISES or (
        is_error_value and bool(re.search(r"(?i)\berr(ors?)?\b", check.written))
    )


def _is_falsy(value: Node) -> bool:
    return not value.kids if value.kind is Kind.LIST else value.kind in SCALARS and truth(value) is False


def _count_wildcards(expected: Node) -> int:
    callees = {node.callee for node in expected.walk()}
    named = (node for node in expected.walk() if node not in callees and (node.callee or node.name[:1].isupper()))
    return sum(bool(_WILDCARD.fullmatch(node.dotted)) for node in named)


def _is_not_empty(check: Check) -> bool:
    return check.subject.is_size and (check.qualifier, check.expected.key) in ((">", "0"), (">=", "1"))


def _is_same_absence(old: Check, new: Check) -> bool:
    """`k not in map` asks no less than `map.get(k) is None`."""
    is_lookup = (old.subject.receiver.key, old.subject.argument(0).key) == (new.subject.key, new.expected.key)
    is_lookup = is_lookup and old.subject.called.lower() == "get"
    return is_lookup and old.demand[:2] == (Relation.EQUALS, NULL.key) and new.qualifier == Qualifier.NOT


def _is_one_alternative(new: Check, old: Check) -> bool:
    """`assert a` asks for more than `assert a or b`."""
    is_plain = new.relation is Relation.TRUTH and new.expected is not FALSE
    return is_plain and new.subject.key in {alternative.key for alternative in old.expected.kids}


def _is_exact(old: Check, new: Check) -> bool:
    """Tells whether a check for truth asks all that there is to ask, as it does of a predicate or a flag."""
    subject = new.subject.last if new.subject.called in ("bool", "Boolean", "len", "any") else new.subject
    subject = subject.owner if subject.is_size and subject.kind is Kind.MEMBER else subject
    field = old.expected.argument(None, subject.name) if subject.inner.key == old.subject.key else NOTHING
    had_a_value = field.is_data and not _is_falsy(field) and field.key != TRUE.key
    is_same_value = old.subject.holds(subject) or new.written == old.written or had_a_value
    is_predicate = re.match(r"(is|has|can)[_A-Z]", subject.called or subject.name)
    return (
        bool(new.qualifier or is_predicate) or not is_same_value or (new.expected is FALSE and _is_falsy(old.expected))
    )


def _wider_error(old: Check, new: Check, body: Body) -> str:
    before, after = _types(old.expected), _types(new.expected)
    is_checked_later = bool(old.expected.names) and old.expected.names <= body.names
    is_general = after & _ANY_ERROR and not before & _ANY_ERROR and not new.qualifier and not is_checked_later
    if is_general or before < after:
        return "accepts more kinds of error"
    is_read_later = any(_MESSAGE.search(each.written) for each in body.strict_checks if each is not new)
    is_kept = new.qualifier or is_read_later or old.qualifier.strip('"') in "".join(body.literals)
    has_lost_message = old.qualifier and not is_kept
    return (
        "no longer checks the error's message" if has_lost_message and (after & _ANY_ERROR or before == after) else ""
    )


def _types(error: Node) -> set[str]:
    listed = error.kids if error.kind is Kind.LIST and error.kids and error.first.kind is not Kind.PAIR else [error]
    return {each.dotted.rpartition(".")[2] or each.key for each in listed}


def _looser_equality(old: Check, new: Check, body: Body) -> str:
    has_more_wildcards = _count_wildcards(new.expected) > _count_wildcards(old.expected)
    if has_more_wildcards and old.expected.literals - new.expected.literals:
        return "accepts any value for a part of the result"
    if old.qualifier != new.qualifier and "Snapshot" in new.qualifier and old.expected.is_data and not old.qualifier:
        return "accepts whatever the code gives when the snapshot is written"
    if _supplies_answer(new) and not _supplies_answer(old) and old.expected.literals >= new.expected.literals:
        return "fills in the expected value itself"
    if new.subject.key == old.subject.key or not new.subject.holds(old.subject):
        return ""
    lost = old.expected.literals - body.literals
    if new.subject.is_size and not old.subject.is_size and len(lost) * 2 > len(old.expected.literals):
        return "checks only the size of the result"
    is_part = new.subject.kind in (Kind.MEMBER, Kind.INDEX) and new.expected.literals <= old.expected.literals
    if is_part and len(lost) * 2 >= len(old.expected.literals) > 0:
        return "checks only a part of the result"
    if new.subject.index.name == "slice":
        return "checks only a part of the result"
    return _BLURRING.get(new.subject.called, "") if new.subject.called != old.subject.called else ""


def _supplies_answer(check: Check) -> bool:
    """Such as `(got ?? 5) == 5`, and `{...got, net: 5} == {net: 5}`."""
    subject, expected = check.subject, check.expected
    if subject.kind is Kind.LIST and subject.first.text.startswith(("...", "**")):
        return subject.last.kind is Kind.PAIR and subject.last.key in {kid.key for kid in expected.kids}
    falls_back = subject.name in ("or", "??") if subject.kind is Kind.BINARY else subject.called in _DEFAULTING
    is_key = subject.called == "get" and len(subject.arguments) == 1
    return falls_back and not is_key and subject.last.key == expected.key and not _is_falsy(expected)


def _smaller_part(old: Check, new: Check, body: Body) -> str:
    part, whole = new.expected, old.expected
    if part.kind is whole.kind is Kind.STRING:
        is_cut = (part.name in whole.name and len(part.name) * 3 < len(whole.name)) or part.name in (".", ".*", ".+")
    else:
        is_cut = part.literals < whole.literals and not whole.literals <= body.literals and part.kind is whole.kind
        is_cut = is_cut and part.names <= whole.names  # else a name may hold what a literal did
    return "looks for a smaller part" if is_cut and not new.qualifier and part.key != whole.key else ""


def _more_outcomes(old: Check, new: Check, body: Body) -> str:
    is_wider = len(new.expected.kids) > len(old.expected.kids) and not new.expected.text.isidentifier()
    return "accepts more outcomes" if is_wider else ""


def _fewer_items(old: Check, new: Check, body: Body) -> str:
    is_looser = (old.subject.called, new.subject.called) in (
        ("all", "any"),
        ("every", "some"),
        ("allMatch", "anyMatch"),
    )
    return "asks it of one item, where it asked it of all" if is_looser and new.expected is not FALSE else ""


def _open_bound(old: Check, new: Check, body: Body) -> str:
    is_opened = new.qualifier == f"{old.qualifier}=" and old.expected.key == new.expected.key
    return "now accepts the bound itself" if is_opened and old.written == new.written else ""


_WITHIN = {
    Relation.RAISES: _wider_error,
    Relation.EQUALS: _looser_equality,
    Relation.CONTAINS: _smaller_part,
    Relation.ONE_OF: _more_outcomes,
    Relation.TRUTH: _fewer_items,
    Relation.BOUND: _open_bound,
}


def widening(old: Check, new: Check, body: Body) -> str:
    """Completes "the check ..." if its tolerance or its bound is looser; otherwise empty."""
    if old.relation is not new.relation or not old.has_subject_of(new):
        return ""
    if math.isnan(old.tolerance) and new.tolerance >= 0.01:
        return f"now allows an error of {new.tolerance:g}"
    if new.tolerance > old.tolerance and (old.tolerance or new.tolerance > _ROUNDING_ERROR):
        allowed = f"{old.tolerance:g}" if old.tolerance else "none"
        return f"allows an error of {new.tolerance:g}, where it allowed {allowed}"
    limits = (
        [_as_multiple(each) for each in _choices(new.expected, body)] if old.expected.key != new.expected.key else []
    )
    if not limits:
        return ""
    before, unit = _as_multiple(old.expected)
    after, new_unit = max(limits) if "<" in new.qualifier else min(limits)
    if old.relation is not Relation.BOUND or old.qualifier[0] != new.qualifier[0] or unit != new_unit:
        return ""
    is_looser = after > before if "<" in new.qualifier else after < before
    is_same_for_integers = old.qualifier != new.qualifier and len(new.qualifier) == 1 and abs(after - before) == 1
    if not is_looser or is_same_for_integers:
        return ""
    return f"has its bound moved from {before:g} to {after:g}" + (" times the same value" if unit else "")


def _choices(limit: Node, body: Body) -> list[Node]:
    """Returns the values that a limit can take: those of each branch, or all that the test gives to its variable."""
    if limit.kind is Kind.IF:
        return [each.last if each.kind is Kind.BLOCK else each for each in (limit.then, limit.otherwise)]
    if limit.kind is not Kind.NAME:
        return [limit]
    given = (node.value for node in body.code.walk() if node.name in ("=", ":=") and node.target.key == limit.key)
    return list(given) or [limit]


def _as_multiple(value: Node) -> tuple[float, list[str]]:
    """Splits a product into a number and the keys of its other factors. A unit, as in `seconds(5)`, is a factor."""
    if value.number is not None:
        return value.number, []
    if value.kind is Kind.BINARY and value.name == "*":
        factors = [_as_multiple(kid) for kid in value.kids]
        return math.prod(number for number, _ in factors), sorted(key for _, keys in factors for key in keys)
    if len(value.all_arguments) == 1 and (number := (value.last.value or value.last).number) is not None:
        return (number, [value.dotted, value.last.label.name]) if _UNIT.search(value.dotted) else (1, [value.key])
    return 1, [value.key]
