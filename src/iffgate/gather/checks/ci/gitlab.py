"""GitLab CI."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from iffgate.core.facts.settings import Effect, Place, Reach, Sense
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import Option, Origin
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Script
from iffgate.util.text import quoted

MAX_NESTING = 6

_FILE = ".gitlab-ci.yml"
_ELSEWHERE = re.compile(
    r"""(?x) \$CI_COMMIT_TAG(?!\ *==\ *null) | CI_COMMIT_(BRANCH|REF_NAME)\ *==
    | ==\ *["'](schedule|web|api|trigger)["'] | ^false$"""
)
_MERGE_REQUEST = re.compile(r"""== *["']merge_request_event|\$CI_MERGE_REQUEST_I?ID|^\$CI_COMMIT_BRANCH$""")
_CHANGES = Option("trigger paths", Sense.PATHS, Effect.TRIGGER, separators="")


def scripts(project: ProjectFiles) -> Iterator[Script]:
    homes = dict(_definitions(project, _FILE, set()))
    whole = {name: table(project.data(path))[name] for name, path in homes.items()}
    for name, path in homes.items():
        job = {**table(whole, "default"), **_extended(whole[name], whole)}
        if name.startswith(".") or "script" not in job:
            continue
        variables = {**table(whole, "variables"), **table(job, "variables")}
        script = Script(project, f"{path}: {name}", Reach.PULL_REQUEST)
        script = script.setting({key: text_of(dig(value, "value") or value) for key, value in variables.items()})
        script = _ruled(script, table(whole, "workflow"), project.place(_FILE, "workflow"))
        script = _ruled(script, job, project.place(path, name))
        retry = job.get("retry")
        times = retry.get("max") if isinstance(retry, dict) else retry
        if times and not dig(retry, "when"):  # With `when`, it is mostly for a runner that broke down.
            script = script.retried(times, "retry", project.place(path, name, "retry"))
        lines = [*_lines(job.get("before_script"), whole), *_lines(job["script"], whole)]
        yield script.then("\n".join(lines), project.place(path, name, "script", 0), errexit=True, pipefail=True)


def _definitions(project: ProjectFiles, path: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """Each top-level name, with the file that defines it."""
    seen.add(path)
    for included in items(project.data(path), "include"):
        if (other := join("", text_of(dig(included, "local") or included).lstrip("/"))) not in seen:
            yield from _definitions(project, other, seen)
    yield from ((name, path) for name in table(project.data(path)))


def _extended(job: Any, whole: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    parents = items(job, "extends")[:MAX_NESTING] if depth < MAX_NESTING else []
    for part in [*(_extended(whole.get(text_of(name)), whole, depth + 1) for name in parents), table(job)]:
        merged |= {**part, "variables": {**table(merged, "variables"), **table(part, "variables")}}
    return merged


def _lines(written: Any, whole: Mapping[str, Any], depth: int = 0) -> Iterator[str]:
    if not written or depth > MAX_NESTING:
        return
    if not isinstance(written, list):
        yield text_of(written)
    elif written[0] == "!reference":
        yield from _lines(dig(whole, *map(text_of, written[1:])), whole, depth + 1)
    else:
        for part in written:
            yield from _lines(part, whole, depth + 1)


def _ruled(script: Script, job: Mapping[str, Any], place: Place) -> Script:
    """Applies the first rule that a merge request meets."""
    only = items(job, "only", "refs") or [ref for ref in items(job, "only") if isinstance(ref, str)]
    if (only and not {"merge_requests", "branches", "pushes"} & set(only)) or "merge_requests" in items(job, "except"):
        return script.held(Reach.OCCASIONAL, "`only` or `except` keeps it from running on merge requests", place)
    rules = [table(rule) for rule in items(job, "rules") if isinstance(rule, dict)]
    rule = next((rule for rule in rules if _may_apply(rule)), {"when": "never"} if rules else {})
    keys = {**job, **rule}
    if keys.get("when") in ("never", "manual"):
        return script.held(Reach.OCCASIONAL, "its `when` or `rules` keep it from running on merge requests", place)
    if (condition := text_of(rule.get("if"))) and not _MERGE_REQUEST.search(condition):
        script = script.only_if(f"it runs only if {quoted(condition, 80)}", place)
    if changes := items(rule, "changes", "paths") or items(rule, "changes"):
        script = script.given(_CHANGES.setting(changes, Origin(script.project, place.path, "", place.line), "changes"))
    lax = keys.get("allow_failure") is True or 1 in items(keys, "allow_failure", "exit_codes")
    return script.but("`allow_failure` is set", place) if lax else script


def _may_apply(rule: Mapping[str, Any]) -> bool:
    condition = text_of(rule.get("if"))
    if not condition or _MERGE_REQUEST.search(condition):
        return True
    return rule.get("when") != "never" and not _ELSEWHERE.search(condition)
