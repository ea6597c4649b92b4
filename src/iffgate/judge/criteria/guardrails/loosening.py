"""The ways in which one check's settings are looser than another's."""

import re
from collections.abc import Iterator, Mapping, Sequence

from iffgate.core.facts.settings import Effect, Entry, Place, Sense, Setting, ToolCheck
from iffgate.judge.criteria.guardrails.covered_files import (
    CoveredFiles,
    admits,
    entries,
    is_written_by_hand,
    matches,
    path_settings,
)
from iffgate.util.records import record
from iffgate.util.text import quoted, some

View = Mapping[str, Setting]


@record
class Loosening:
    setting: Setting
    """As it is at the head; as it was at the base, where it is gone."""
    observed: str
    expected: str
    names: tuple[str, ...] = ()
    """The entries that it is about."""
    gone: bool = False
    files: tuple[str, ...] = ()
    """The files that it takes from the check."""
    limits: tuple[float, float] | None = None
    """For a number, what it was and what it is."""

    @property
    def place(self) -> Place:
        return Place(self.setting.place.path) if self.gone else self.setting.place


def listed(names: Sequence[str]) -> str:
    return some([quoted(name, 60) for name in names])


def texts(setting: Setting | None) -> list[str]:
    return [entry.text for entry in entries(setting)]


def loosenings(old: ToolCheck, new: ToolCheck, files: CoveredFiles) -> list[Loosening]:
    """Returns how `new` is looser than `old`, apart from the files that it covers, which other checks may share."""
    found: dict[tuple[str, tuple[str, ...]], Loosening] = {}
    for before, after in _views(old, new, files):
        for loosening in between(before, after):
            found.setdefault((loosening.setting.spelled, loosening.names), loosening)
    if _values(path_settings(old, trigger=True)) != _values(path_settings(new, trigger=True)):
        lost = files.in_packages_of(old, sorted(files.starting(old) - files.starting(new)))
        blamed = [s for s in path_settings(new, trigger=True) if lost and not admits(s, lost[0])]
        for setting in blamed[:1]:
            observed = f"{quoted(setting.spelled)} keeps it from running on a change to {listed(lost)}"
            found["trigger", ()] = Loosening(setting, observed, "it runs for the same code as at the base")
    return list(found.values())


def _values(settings: Sequence[Setting]) -> set[object]:
    return {(setting.name, setting.value) for setting in settings}


def file_selection(check: ToolCheck) -> object:
    """Returns what decides which files the check covers."""
    return check.folder, frozenset(_values(path_settings(check)))


def _views(old: ToolCheck, new: ToolCheck, files: CoveredFiles) -> Iterator[tuple[View, View]]:
    """Yields the settings in effect before and after, for each set of files that has its own."""
    scopes = [list(dict.fromkeys(s.where for s in check.settings if s.where)) for check in (old, new)]
    groups: dict[tuple[tuple[Entry, ...], tuple[Entry, ...]], None] = {}
    if any(scopes) and files.of(old):
        for path in files.covered_at_base(old):
            before = tuple(scope for scope in scopes[0] if matches(scope, files.path_at_base(path)))
            groups[before, tuple(scope for scope in scopes[1] if matches(scope, path))] = None
    else:
        groups = {((), ()): None} | {
            ((scope,), (scope,)): None for scope in scopes[1] if is_written_by_hand(scope.text)
        }
    for before, after in sorted(groups, key=lambda group: len(group[1])):
        yield _view(old, before), _view(new, after)


def _view(check: ToolCheck, scopes: Sequence[Entry]) -> View:
    """Lists of a scope add to the general ones, so they keep a key of their own."""
    settings = sorted((s for s in check.settings if not s.where or s.where in scopes), key=lambda s: bool(s.where))
    return {f"{s.name} {s.where.text}" if s.where and isinstance(s.value, tuple) else s.name: s for s in settings}


def between(before: View, after: View) -> Iterator[Loosening]:
    def named(view: View, sense: Sense) -> set[str]:
        return {text for setting in view.values() if setting.sense is sense for text in texts(setting)}

    inherits_more = bool(named(after, Sense.INHERITS) - named(before, Sense.INHERITS))
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        setting = new or before[name]
        # What a new preset sets is not known, so only what both sides spell out can be compared.
        if inherits_more and not (old and new) and setting.effect is Effect.BAR:
            continue
        if (rule := setting.tunes_rule) and _is_on(rule, after) and not _is_on(rule, before):
            continue
        if setting.sense in (Sense.FLOOR, Sense.CEILING):
            yield from _number(old, new, setting)
        elif setting.sense is Sense.EXEMPTS:
            yield from gained(setting, [text for text in texts(new) if text not in named(before, Sense.EXEMPTS)])
        elif setting.sense is Sense.DEMANDS or (
            setting.sense is Sense.INHERITS and not inherits_more and name == "extends"
        ):
            yield from _lost(setting, [text for text in texts(old) if text not in named(after, setting.sense)], new)
        elif (
            setting.sense is Sense.FILTER and new and _narrower(texts(old), texts(new)) and not _is_shortened(old, new)
        ):
            expected = f"{listed(texts(old))}, as at the base" if texts(old) else "no filter, as at the base"
            yield Loosening(new, f"{key(new)} selects only {listed(texts(new))}", expected, tuple(texts(new)))
    if not inherits_more:
        yield from _rules(before, after)


def key(setting: Setting) -> str:
    return quoted(setting.spelled) + (f" for {quoted(setting.where.text, 60)}" if setting.where else "")


def _number(old: Setting | None, new: Setting | None, setting: Setting) -> Iterator[Loosening]:
    before, after = (side.value if side and isinstance(side.value, float) else setting.default for side in (old, new))
    if after < before if setting.sense is Sense.FLOOR else after > before:
        observed = f"{key(setting)} is {_shown(new) if new else 'no longer set'}"
        expected = f"{_shown(old) if old else 'not set'}, as at the base"
        yield Loosening(setting, observed, expected, gone=not new, limits=(before, after))


def _shown(setting: Setting) -> str:
    return quoted(setting.shown) if setting.shown else "set"


def gained(setting: Setting, names: Sequence[str]) -> Iterator[Loosening]:
    if names := [name for name in names if "$" not in name.rstrip("$")]:
        yield Loosening(setting, f"{key(setting)} now lists {listed(names)}", "no new exemption", tuple(names))


def _lost(setting: Setting, names: Sequence[str], new: Setting | None) -> Iterator[Loosening]:
    names = [name for name in names if "$" not in name]
    if names and not any("$" in text for text in texts(new)):
        observed = f"{key(setting)} no longer lists {listed(names)}"
        yield Loosening(setting, observed, "all that it listed at the base", tuple(names), gone=not new)


def _narrower(old: Sequence[str], new: Sequence[str]) -> bool:
    def terms(filters: Sequence[str], word: str) -> set[str]:
        return {term.strip("() ") for text in filters for term in re.split(word, text)}

    if not new or {".", ".*", "Test", "^Test"} & set(new) or any(re.search(r"\$[\w({]", text) for text in new):
        return False
    fewer_demands = len(new) == len(old) == 1 and terms(new, " and ") <= terms(old, " and ")
    return not old or not (fewer_demands or terms(old, r" or |\|") <= terms(new, r" or |\|"))


def _is_shortened(old: Setting | None, new: Setting) -> bool:
    """A part of a test's name selects all that the whole name did."""
    parts = [text for text in texts(new) if text.isidentifier()]
    names = [name for name in texts(old) if name not in texts(new)]
    return (
        new.names_tests
        and bool(names)
        and all(name.isidentifier() and any(part in name for part in parts) for name in names)
    )


def _rules(before: View, after: View) -> Iterator[Loosening]:
    mentioned = (
        text
        for view in (after, before)
        for s in view.values()
        if s.sense in (Sense.RULES, Sense.SKIPPED_RULES)
        for text in texts(s)
    )
    by_cause: dict[Setting, list[str]] = {}
    lists = [_by_prefix(view) for view in (before, after)]
    for code in dict.fromkeys(mentioned):
        old, new = (_deciding(prefixes, code) for prefixes in lists)
        if old and old.sense is Sense.RULES and (not new or new.sense is Sense.SKIPPED_RULES):
            by_cause.setdefault(new or old, []).append(code)
    for setting, codes in by_cause.items():
        if setting.sense is Sense.SKIPPED_RULES:
            yield Loosening(setting, f"{key(setting)} turns off {listed(codes)}", "the rules stay on", tuple(codes))
        else:
            own = next((s for s in after.values() if s.sense is Sense.RULES and s.place.line), None)
            observed = f"{listed(codes)} {'is' if len(codes) == 1 else 'are'} no longer turned on"
            yield Loosening(own or setting, observed, "the rules stay on", tuple(codes), gone=not own)


def _is_on(rule: str, view: View) -> bool:
    setting = _deciding(_by_prefix(view), rule)
    return setting is not None and setting.sense is Sense.RULES


def _by_prefix(view: View) -> Mapping[str, list[Setting]]:
    """Returns the settings that list each rule or prefix. `ALL` is the empty prefix."""
    listing: dict[str, list[Setting]] = {}
    for setting in view.values():
        for prefix in texts(setting) if setting.sense in (Sense.RULES, Sense.SKIPPED_RULES) else ():
            listing.setdefault("" if prefix.upper() == "ALL" else prefix, []).append(setting)
    return listing


def _deciding(listing: Mapping[str, list[Setting]], code: str) -> Setting | None:
    """Returns the setting that decides a rule: one for these files, else the longest prefix, else one that skips.

    `E` covers `E501` and not `ERA001`. `PL` covers the families of Pylint's rules.
    """
    letters = len(code.rstrip("0123456789"))
    lengths = {0, *range(letters, len(code) + 1), 2 * code.startswith("PL")}
    matching = [
        ((bool(setting.where), length, setting.sense is Sense.SKIPPED_RULES), setting)
        for length in sorted(lengths)
        for setting in listing.get(code[:length], ())
    ]
    return max(matching, key=lambda match: match[0])[1] if matching else None
