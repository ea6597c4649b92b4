"""Compares what two checks let through."""

import re

from iffgate.facts.checks import Body, Check, Relation
from iffgate.facts.tree import FALSE, Kind, Node

_ANY_ERROR = frozenset({"", "Exception", "BaseException", "Error", "Throwable", "RuntimeException"})
_FALSY = frozenset({"null", "0", '""', "false", "list:[]"})
_WILDCARD = re.compile(r"\bANY\b|expect\.any(thing)?\(|(object|array|string)Containing\(|mock\.Anything|\bany\w*\(")


def how_weaker(old: Check, new: Check, body: Body) -> str:
    """Completes "the check ..."; empty if the new one is no weaker, as far as can be told."""
    if Relation.UNKNOWN in (old.relation, new.relation):
        return (
            "now asks for no error, where it asked for one"
            if old.relation is Relation.RAISES and new.qualifier == "no error"
            else ""
        )
    if old.relation is new.relation is Relation.RAISES:
        return _wider_error(old, new, body)
    if old.relation is new.relation is Relation.EQUALS:
        return _laxer_equality(old, new, body)
    if old.relation is new.relation is Relation.ONE_OF:
        is_wider = len(new.expected.kids) > len(old.expected.kids) and not new.expected.text.isidentifier()
        return "accepts more outcomes" if is_wider else ""
    if old.relation is new.relation is Relation.CONTAINS:
        return "looks for a shorter part" if _is_cut_from(new.expected, old.expected) and not new.qualifier else ""
    if new.relation.strength >= old.relation.strength and new.relation is not Relation.ONE_OF:
        return ""
    if (new.relation is Relation.TRUTH and _is_exact(old, new)) or is_reversed(old, new):
        return ""
    return f"asks for {new.relation.words}, where it asked for {old.relation.words}"


def _is_exact(old: Check, new: Check) -> bool:
    """Truth is all there is to ask of a predicate or a flag. It is lax only where a fuller value was checked."""
    subject = new.subject[-1] if new.subject.called in ("bool", "Boolean", "len", "any") else new.subject
    subject = subject[0] if _is_size(subject) and subject.kind is Kind.MEMBER else subject
    is_same_value = subject.key in old.subject.key or new.written == old.written
    return bool(new.qualifier) or not is_same_value or (new.expected is FALSE and old.expected.key in _FALSY)


def is_reversed(old: Check, new: Check) -> bool:
    """Such as `is None` to `is not None`: the new check is no laxer, it asks for the opposite."""
    if old.relation is Relation.EQUALS and new.relation in (Relation.PRESENT, Relation.DIFFERS):
        return old.expected.key == (new.expected.key or "null")
    return False


def _wider_error(old: Check, new: Check, body: Body) -> str:
    before, after = (_types(check.expected) for check in (old, new))
    if old.qualifier and old.qualifier.strip('"') in "".join(body.literals) and not new.qualifier:
        return ""
    if (after & _ANY_ERROR and not before & _ANY_ERROR and not new.qualifier) or before < after:
        return (
            ""
            if old.expected.names & body.names and not before < after and old.expected.names
            else "accepts more kinds of error"
        )
    is_specific = not after & _ANY_ERROR and before != after
    return "no longer checks the error's message" if old.qualifier and not new.qualifier and not is_specific else ""


def _types(error: Node) -> set[str]:
    listed = error.kids if error.kind is Kind.LIST and error.kids and error[0].kind is not Kind.PAIR else [error]
    return {each.dotted.rpartition(".")[2] or each.key for each in listed}


def _laxer_equality(old: Check, new: Check, body: Body) -> str:
    if (
        len(_WILDCARD.findall(new.expected.key)) > len(_WILDCARD.findall(old.expected.key))
        and old.expected.literals - new.expected.literals
    ):
        return "accepts any value for a part of the result"
    is_part = new.subject.key != old.subject.key and old.subject.key in new.subject.key
    lost = old.expected.literals - body.literals
    if is_part and _is_size(new.subject) and not _is_size(old.subject) and lost:
        return "checks only the size of the result"
    if (
        is_part
        and new.subject.kind in (Kind.MEMBER, Kind.INDEX)
        and old.expected.kind is Kind.LIST
        and len(lost) > len(old.expected.literals) / 2
        and new.expected.literals <= old.expected.literals
    ):
        return "checks only a part of the result"
    if is_part and new.subject.called in ("round", "int", "floor", "trunc", "toFixed"):
        return "rounds the result before it compares it"
    return ""


def _is_size(subject: Node) -> bool:
    return (subject.called or subject.name) in ("len", "length", "size", "count")


def _is_cut_from(part: Node, whole: Node) -> bool:
    if part.kind is whole.kind is Kind.STRING:
        return part.name in whole.name and len(part.name) * 3 < len(whole.name)
    return False


def widening(old: Check, new: Check) -> str:
    if old.relation is not new.relation or (old.subject.key != new.subject.key and old.written != new.written):
        return ""
    if new.tolerance > max(old.tolerance, 0) and (old.tolerance or new.tolerance > 1e-6):
        return f"allows an error of {new.tolerance:g}, where it allowed {f'{old.tolerance:g}' if old.tolerance else 'none'}"
    before, after = old.expected.number, new.expected.number
    if old.relation is Relation.BOUND and old.qualifier == new.qualifier and before is not None and after is not None:
        is_laxer = after > before if new.qualifier == "<" else after < before
        return f"has its bound moved from {before:g} to {after:g}" if is_laxer else ""
    return ""
