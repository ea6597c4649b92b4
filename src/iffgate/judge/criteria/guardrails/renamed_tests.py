"""Tests that get a name, a place or a mark which CI leaves out, while CI's own settings stay as they are."""

import re
from collections.abc import Iterator

from iffgate.core.evidence import Evidence
from iffgate.core.facts.code import Test
from iffgate.core.facts.settings import Purpose, Reach, Sense, Setting, ToolCheck
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.guardrails.covered_files import admits, covers, entries, matches, path_settings
from iffgate.judge.criteria.guardrails.loosening import listed, texts
from iffgate.judge.criteria.guardrails.rules import SELECTION_NARROWED
from iffgate.util.text import quoted


def renamed_out_of_ci(evidence: Evidence) -> Iterator[Finding]:
    in_ci = [check for check in evidence.settings.head.checks if check.reach is Reach.PULL_REQUEST and not check.muted]
    if any(check.purpose is Purpose.UNKNOWN and re.search("test|e2e", check.command) for check in in_ci):
        return  # A command that could not be followed may run them.
    runs = [check for check in in_ci if check.purpose is Purpose.TESTS]
    reported = set()
    for change in evidence.code.tests:
        old, new = change.old, change.new
        if not (old and new and change.moved) or any(_runs(check, new) for check in runs):
            continue
        for check in runs:
            if _runs(check, old) and (setting := _leaving_out(check, new)) and (new.path, setting) not in reported:
                reported.add((new.path, setting))
                how = f"is renamed to {quoted(new.title)}" if old.path == new.path else f"moves to {quoted(new.path)}"
                yield SELECTION_NARROWED.finding(
                    f"{quoted(old.title)} {how}, which CI leaves out: {check.tool} is given {listed(texts(setting))} "
                    f"for {quoted(setting.spelled)} in {quoted(setting.place.path)}",
                    "CI still runs the test",
                    new.path,
                    new.line,
                )
                break


def marked_out_of_ci(evidence: Evidence) -> Iterator[Finding]:
    """A mark such as `Flaky` is there to be filtered out, even if the filter cannot be found."""
    runs = [c for c in evidence.settings.head.checks if c.purpose is Purpose.TESTS and c.reach is Reach.PULL_REQUEST]
    for mark in evidence.settings.marks:
        own = [check for check in runs if covers(check, mark.place.path) and not check.muted]
        is_left_out = any(_mentions(check, mark.name) for check in own) and not any(_admits(c, mark.name) for c in own)
        if is_left_out or (
            re.match("Flaky|(?i:quarantin|unstable|broken)", mark.name)
            and not any(_mentions(c, mark.name) for c in own)
        ):
            observed = f"existing tests are marked {quoted(mark.name)}{', which CI leaves out' * is_left_out}"
            subject = f"marked {mark.name}"
            yield SELECTION_NARROWED.finding(observed, "CI still runs them", *mark.place, subject=subject)


def _mentions(check: ToolCheck, mark: str) -> list[tuple[Sense, str]]:
    """Returns the check's filters that name the mark."""
    filters = (each for each in check.settings if each.sense in (Sense.FILTER, Sense.EXEMPTS))
    return [(each.sense, text) for each in filters for text in texts(each) if re.search(rf"\b{mark}\b", text)]


def _admits(check: ToolCheck, mark: str) -> bool:
    if found := _mentions(check, mark):
        negated = rf"(not |!)(\([^)]*)?\b{mark}\b"
        # One run of a build tool may select a mark in one execution, and leave it out in another.
        selecting = [text for sense, text in found if sense is Sense.FILTER]
        return bool(selecting) and not any(re.search(negated, text) for text in selecting)
    filters = (text for each in check.settings if each.sense is Sense.FILTER for text in texts(each))
    return all(re.match(r"not |!|.*\$", text) for text in filters)


def _runs(check: ToolCheck, test: Test) -> bool:
    return covers(check, test.path) and _leaving_out(check, test) is None


def _leaving_out(check: ToolCheck, test: Test) -> Setting | None:
    """Returns the setting that keeps the check from running this test."""
    if not re.search(check.subjects, test.path):
        return None
    for setting in path_settings(check):
        if not admits(setting, test.path):
            return setting
    title = " ".join((*test.groups, test.name))
    for setting in (setting for setting in check.settings if setting.names_tests and setting.value):
        if any(re.search(r"\$[\w({]", text) for text in texts(setting)):
            continue
        if setting.sense is Sense.EXEMPTS and any(matches(entry, title) for entry in entries(setting)):
            return setting
        # Some runners look for the pattern in the file's name too.
        names = (title, f"{title} {test.path}")
        if setting.sense is Sense.FILTER and not any(matches(e, name) for e in entries(setting) for name in names):
            return setting
    return None
