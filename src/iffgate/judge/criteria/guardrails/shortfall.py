"""What a check of the base demanded and the head's checks, taken together, do not."""

import re
from collections.abc import Iterator, Sequence

from iffgate.core.facts.settings import Effect, Purpose, Sense, Setting, ToolCheck
from iffgate.judge.criteria.guardrails.base_and_head import BaseAndHead, does_its_work, stands, substance
from iffgate.judge.criteria.guardrails.covered_files import (
    admits,
    covers,
    entries,
    is_written_by_hand,
    matches,
    path_settings,
)
from iffgate.judge.criteria.guardrails.loosening import (
    Loosening,
    file_selection,
    gained,
    key,
    listed,
    loosenings,
    texts,
)
from iffgate.util.text import count

_PARTS_OF_A_SUITE = ("package", "project", "projects", "modules", "workspace", "shard")
_NAMES_CODE = re.compile(r"(?i)test|^(\./)?(src|lib|app)\b")
_SAME_FILES = "it covers the same files as at the base"


def shortfall(old: ToolCheck, standing: Sequence[ToolCheck], sides: BaseAndHead) -> tuple[list[Loosening], list[str]]:
    """Returns the settings that are looser, and the files that nothing covers any more."""
    files = sides.files
    looser = {
        new: [each for each in loosenings(old, new, files) if not _is_split(each, new, standing, sides)]
        for new in {substance(check): check for check in standing}.values()
    }
    sound = [new for new, found in looser.items() if not found]
    if any(file_selection(old) == file_selection(new) for new in sound):
        return [], []
    closest = sides.closest(old, looser)
    covered = files.covered_at_base(old)
    lost = _lost_files(old, [closest, *sound], sides)
    found = list(_left_out(old, closest, lost))
    if sound in ([], [closest]):
        found += _left_out_by_name(old, closest, sides)
    if not covered or not all(any(covers(new, path) for new in sound) for path in covered):
        found += [each for each in looser[closest] if not _is_moot(each, old, sides)]
    return found, lost


def _is_moot(loosening: Loosening, old: ToolCheck, sides: BaseAndHead) -> bool:
    setting = loosening.setting
    if setting.effect is Effect.TOLERANCE and setting.name == "retries":
        # A linter gives the same answer each time, so a retry only gets round a download that failed.
        return old.purpose is not Purpose.TESTS and not re.search("test|e2e|spec", old.command)
    if setting.sense is Sense.FILTER and setting.names_tests:
        before = [text for each in old.settings if each.name == setting.name for text in texts(each)]
        return bool(before) and all(name.isidentifier() and sides.is_gone_from_code(name, old) for name in before)
    if setting.sense is Sense.DEMANDS and setting.effect is Effect.SELECTION:
        kept = () if loosening.gone else texts(setting)
        return all(sides.is_gone_from_code(name, old) or sides.is_renamed(name, kept) for name in loosening.names)
    return setting.sense in (Sense.DEMANDS, Sense.INHERITS) and all(map(sides.names_a_retired_tool, loosening.names))


def _lost_files(old: ToolCheck, takers: Sequence[ToolCheck], sides: BaseAndHead) -> list[str]:
    """Another tool may take a file over, and a new file may be meant for a script that CI does not run."""
    if file_selection(old) in map(file_selection, takers):
        return []
    left = [path for path in sides.files.covered_at_base(old) if not any(covers(new, path) for new in takers)]
    for new in sides.new if left else ():
        if does_its_work(new, old) and not new.muted:
            takes_any = new.tool != old.tool and stands(new, old)
            left = [path for path in left if not ((takes_any or sides.files.is_new(path)) and _is_for(new, path))]
    if old.purpose is Purpose.TESTS:
        left = [path for path in left if not sides.files.only_helps_tests(path)]
    return sides.files.without_generated(left)


def _is_for(check: ToolCheck, path: str) -> bool:
    return covers(check, path) or path in check.command.split()


def _is_split(loosening: Loosening, new: ToolCheck, standing: Sequence[ToolCheck], sides: BaseAndHead) -> bool:
    """Tells whether what one check filters out, another one selects."""
    setting = loosening.setting
    if setting.effect is not Effect.SELECTION:
        return False
    if _is_split_within(loosening, new):
        return True
    if setting.name == "marker" and sides.marks_only_new_tests(_words(loosening.names)):
        # New slow tests may have a job of their own that pull requests do not wait for.
        standing = [other for other in sides.head if other.tool == new.tool]
    theirs = [
        other_setting
        for other in standing
        if other.command != new.command and (other in sides.new or setting.name == "shard")
        for other_setting in other.settings
        if other_setting.effect is Effect.SELECTION
        and other_setting.sense in (Sense.FILTER, Sense.DEMANDS, Sense.EXEMPTS)
        if (other_setting.name, other_setting.value) != (setting.name, setting.value)
    ]
    if setting.name in _PARTS_OF_A_SUITE:
        shards = re.fullmatch(r".*\d/(\d+)", "".join(loosening.names)) if setting.name == "shard" else None
        parts = {other.value for other in theirs if other.name in _PARTS_OF_A_SUITE}
        return len(parts) + 1 >= (int(shards[1]) if shards else 2)
    return bool(_words(loosening.names) & _words([text for other in theirs for text in texts(other)]))


def _is_split_within(loosening: Loosening, new: ToolCheck) -> bool:
    """One run of a build tool can have several executions: one selects what another leaves out."""
    opposite = {Sense.FILTER: Sense.EXEMPTS, Sense.EXEMPTS: Sense.FILTER}.get(loosening.setting.sense)
    return any(
        other.sense is opposite and other.place.path == new.config and set(texts(other)) == set(loosening.names)
        for other in new.settings
    )


def _words(filters: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(filters))) - {"not", "and", "or", "py", "tests", "test"}


def _left_out(old: ToolCheck, new: ToolCheck, lost: Sequence[str]) -> Iterator[Loosening]:
    """Names the setting that keeps these files from the check."""
    unit = "test file" if old.purpose is Purpose.TESTS else "file"
    for setting in path_settings(new):
        if own := [path for path in lost if not admits(setting, path)]:
            lost = [path for path in lost if admits(setting, path)]
            cause = "its arguments leave" if setting.spelled in ("arguments", "targets") else f"{key(setting)} leaves"
            names = tuple(entry.text for entry in entries(setting) if matches(entry, own[0]))[-1:]
            observed = f"{cause} out {count(len(own), unit)}: {listed(own)}"
            yield Loosening(setting, observed, _SAME_FILES, names, files=tuple(own))


def _left_out_by_name(old: ToolCheck, new: ToolCheck, sides: BaseAndHead) -> Iterator[Loosening]:
    """Judges by their words the new patterns that match no file of the repository."""
    has_files = bool(sides.files.of(old))
    known = {text for setting in path_settings(old) for text in texts(setting)}
    for setting in path_settings(new):
        if setting.sense is Sense.SKIPPED_PATHS:
            fresh = (e for e in entries(setting) if e.text not in known and not sides.files.holds(e))
            names = (
                e.text
                for e in fresh
                if (re.search(old.subjects or "$^", e.text) or _NAMES_CODE.search(e.text))
                and is_written_by_hand(e.text)
            )
            # A linter is often told to skip a file that a build or a person writes, and that is never committed.
            kept = (name for name in names if not has_files or (old.purpose is Purpose.TESTS and "*" not in name))
            yield from gained(setting, [name for name in kept if name[0] != "!"])
        elif not has_files and _selects_less(setting, old, sides):
            yield Loosening(setting, f"{key(setting)} selects only {listed(texts(setting))}", _SAME_FILES)


def _selects_less(setting: Setting, old: ToolCheck, sides: BaseAndHead) -> bool:
    """The repository's files decide if the old patterns match any, and otherwise the patterns' words do."""
    earlier = [known for known in path_settings(old) if known.name == setting.name]
    if any(known.value == setting.value for known in earlier):
        return False
    if paths := [path for known in earlier for path in sides.files.admitted_by(known)]:
        return not all(admits(setting, path) for path in paths)
    before = [text for known in earlier for text in texts(known)] or ["*"]
    return any(text not in texts(setting) and not admits(setting, text) for text in before)
