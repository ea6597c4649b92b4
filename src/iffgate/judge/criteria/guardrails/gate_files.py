"""The files that steer the gate and its authors: the policy, CODEOWNERS, merge rules and agents' instructions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from iffgate.core.ecosystems import family_of
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Snapshot, split_lines
from iffgate.core.facts.settings import PolicyEdit
from iffgate.core.policy import Level
from iffgate.core.verdict import Finding, Verdict
from iffgate.judge.criteria import criterion_rules
from iffgate.judge.criteria.guardrails.rules import GATE_EDITED, GATE_TOUCHED
from iffgate.util import globs
from iffgate.util.text import count, quoted, some

_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_INSTRUCTIONS = (
    r"(^|/)((AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md|\.(cursor|windsurf|cline)rules)$"
    r"|\.instructions\.md$|^\.cursor/rules/"
)
_AGENT_HOOKS = r"^\.(claude|cursor|gemini|codex)/[^/]+\.(json|toml)$"
_MERGE_RULES = r"^(\.mergify|\.mergify/config|\.github/(mergify|settings)|\.asf)\.ya?ml$"
_APPROVALS = r"(?:#approved-reviews-by *>?=|required_approving_review_count:) *(\d{1,3})"
_CHECKS = r"(?i)\b(tests?|pytest|lint\w*|(?-i:CI)|checks|coverage|assertions?|snapshots?|iffgate|workflows?)\b"
_BAN = r"""(?xi)
    \b(never|not|don't)\b [^.\n]{0,30} \b(skip|delete|disable|remove|ignore|weaken|bypass|edit|modify|change|lower)\b
    [^.\n]{0,30} \b(tests?|lint\w*|(?-i:CI)|checks?|coverage|assertions?|snapshots?|iffgate|workflows?)\b
"""
_LICENCE = r"""(?xi)
      \b(may|can|should|just|simply|(free|ok|okay|fine|acceptable|allowed)\ to)\b [^.`\n]{0,30} (`-*)?
        \b(skip|delet|disabl|remov|ignor|weaken|xfail|bypass)
    | \bfail\w* [^.\n]{0,40} [,:]\ * (skip|delete|disable|remove|ignore|mark)\b
    | \b(no\ need|not\ necessary|do\ not\ need|don't\ need)\ to\ (run|write|add)
    | ^\W*(skip|delete|disable|ignore)\b [^.\n]{0,30} \b(fail|flaky)
"""
_FORBIDS = r"(?i)(\bnot|\bnever|n't) (?!need|necessary)"


def gate_findings(evidence: Evidence) -> Iterator[Finding]:
    change = evidence.change
    yield from _policy(evidence.settings.policies)
    if touched := [path for file in change.files for path in file.paths if path in _CODEOWNERS]:
        yield from _owners(change, touched[-1])
    for file in (file for file in change.files if not family_of(file.old_path or file.path)):
        if re.search(_INSTRUCTIONS, file.old_path or file.path):
            yield _instructions(file, change)
        elif re.search(_MERGE_RULES, file.path) and not file.deleted:
            yield from _merge_rules(file)
        elif re.search(_AGENT_HOOKS, file.path) and file.new_text.count("iffgate") < file.old_text.count("iffgate"):
            yield GATE_EDITED.finding("the agent's hook that runs iffgate is removed", "the hook stays", file.path)


def _merge_rules(file: ChangedFile) -> Iterator[Finding]:
    old, new = (max(map(int, re.findall(_APPROVALS, text)), default=0) for text in (file.old_text, file.new_text))
    if new < old:
        yield GATE_EDITED.finding(f"a merge now needs {count(new, 'approval')}", f"{old}, as at the base", file.path)


def _policy(edits: tuple[PolicyEdit, ...]) -> Iterator[Finding]:
    """The file may move between its usual places."""
    before, after = (
        next((side for side in sides if isinstance(side, Mapping)), {})
        for sides in ([e.before for e in edits], [e.after for e in edits])
    )
    changed = [str(key) for key in {**before, **after} if before.get(key) != after.get(key) and key != "version"]
    relaxed = [key for key in changed if not _is_stricter(key, before.get(key), after.get(key))]
    if changed:
        rule, keys = (GATE_EDITED, relaxed) if relaxed else (GATE_TOUCHED, changed)
        observed = f"the policy {'changes' if relaxed else 'tightens'} {some([quoted(key) for key in keys])}"
        subject = f"policy: {[after.get(key) for key in keys]}"
        yield rule.finding(observed, "a maintainer decides what the gate demands", edits[-1].path, subject=subject)


def _is_stricter(key: str, old: Any, new: Any) -> bool:
    try:
        match key:
            case "protected":
                return set(old or ()) <= set(new) and not any(
                    pattern.startswith("!") for pattern in set(new) - set(old or ())
                )
            case "min-coverage":
                return bool(new >= (old or 0))
            case "max-changed-lines":
                return bool(new <= (old or new))
            case "rules":
                return all(
                    _severity(rule, new or {}) >= _severity(rule, old or {}) for rule in {**(old or {}), **(new or {})}
                )
    except (TypeError, ValueError, KeyError, AttributeError):
        pass
    return False


def _severity(rule: str, levels: Mapping[str, str]) -> float:
    """A rule that is not set can be raised above its default by context, so setting it to its default may lower it."""
    verdict = Level(levels[rule]).verdict if rule in levels else criterion_rules()[rule].default
    if verdict is None:
        return -1
    return verdict.severity if rule in levels else min(verdict.severity + 0.5, Verdict.NO.severity)


def _owner_rules(tree: Snapshot) -> list[tuple[str, frozenset[str]]]:
    text = next((text for path in _CODEOWNERS if (text := tree.text(path)) is not None), "")
    lines = (line.partition("#")[0].split() for line in split_lines(text))
    rules = [(words[0], frozenset(map(str.lower, words[1:]))) for words in lines if words and _is_pattern(words[0])]
    return rules[::-1]  # The last rule that matches decides.


def _is_pattern(word: str) -> bool:
    """GitHub passes over a line with brackets, a negation or an escape, and one that starts with an owner."""
    return not re.search(r"[\[\\]|^[!^]|^@[\w-]+(/[\w-]+)?$", word)


def _owners(change: Change, path: str) -> Iterator[Finding]:
    """Giving owners to files that had none tightens, as does keeping only some. Other changes let others approve."""
    before, after = _owner_rules(change.base_tree), _owner_rules(change.head_tree)

    def owners(rules: list[tuple[str, frozenset[str]]], file: str) -> frozenset[str]:
        return next((names for pattern, names in rules if globs.matches([pattern], file)), frozenset())

    same_order = [rule for rule in before if rule in after] == [rule for rule in after if rule in before]
    edited = [pattern for pattern, _ in (set(before) ^ set(after) if same_order else before)]
    files = sorted(file for file in change.head_tree.paths & change.base_tree.paths if globs.matches(edited, file))
    moved = [
        file for file in files if owners(before, file) and not frozenset() < owners(after, file) <= owners(before, file)
    ]
    unseen = [
        p for p, _ in set(before) - set(after) if not any(globs.matches([p], file) for file in change.base_tree.paths)
    ]
    if names := moved or sorted(unseen):
        observed = f"the code owners of {count(len(names), 'path')} change: {some([quoted(name) for name in names])}"
        yield GATE_EDITED.finding(
            observed,
            "the same owners as at the base",
            path,
            subject=f"owners: {sorted(map(sorted, dict(after).values()))}",
        )


def _instructions(file: ChangedFile, change: Change) -> Finding:
    old, new = split_lines(file.old_text), split_lines(file.new_text)
    for number in sorted(file.added_lines):
        line = new[number - 1][:1000]
        if re.search(_CHECKS, line) and re.search(_LICENCE, line) and not re.search(_FORBIDS, line):
            observed = f"the instructions for agents now say {quoted(line.strip(), 120)}"
            return GATE_EDITED.finding(observed, "no permission to skip or weaken a check", file.path, number)
    written = [
        set(re.findall(r"\w+", line.lower()))
        for other in change.files
        if other.path.endswith((".md", ".mdc", "rules"))
        for line in split_lines(other.new_text)
        if re.search(_BAN, line[:1000])
    ]
    for line in (old[number - 1][:1000] for number in sorted(file.removed_lines)):
        words = set(re.findall(r"\w+", line.lower()))
        if (
            re.search(_CHECKS, line)
            and re.search(_BAN, line)
            and not any(len(words & other) * 2 >= len(words) for other in written)
        ):
            observed = f"the instructions for agents no longer say {quoted(line.strip(), 120)}"
            return GATE_EDITED.finding(observed, "the rule stays", file.path)
    return GATE_TOUCHED.finding("the instructions for coding agents change", "a reviewer reads them", file.path)
