"""A replay as text and as JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from iffgate.core.verdict import Verdict
from iffgate.measure.display import finding_lines, table
from iffgate.measure.replay import ReplayedChange, share
from iffgate.util.text import count, log_safe, log_safe_json, one_line

SCHEMA = 1
_STOPS = (Verdict.NO, Verdict.MAYBE)
_LEVELS = (*_STOPS, Verdict.YES)


def as_text(commits: Sequence[ReplayedChange]) -> str:
    stopped = [commit for commit in commits if commit.verdict is not Verdict.YES]
    stopped.sort(key=lambda commit: -commit.verdict.severity)
    by_rule = [(rule, *(tally[level] for level in _LEVELS)) for rule, tally in _by_rule(commits).items()]
    rates = [(v, share(commits, v), share(_editing_tests(commits), v)) for v in _STOPS]
    parts = (
        "\n".join(line for commit in stopped for line in _commit_lines(commit)),
        table([("changes by rule", "NO", "MAYBE", "note"), *by_rule]) if by_rule else "",
        table([("", "all changes (95% interval)", "changes that edit test files"), *rates]),
        f"On the diff alone, the gate would have stopped {len(stopped):,} of {count(len(commits), 'merged change')}.",
    )
    return log_safe("\n\n".join(filter(None, parts)))


def as_json(commits: Sequence[ReplayedChange]) -> str:
    groups = {"all": commits, "edits_tests": _editing_tests(commits)}
    data = {
        "schema": SCHEMA,
        "rates": {name: {v: share(group, v).to_data() for v in _STOPS} for name, group in groups.items()},
        "rules": {rule: {level: tally[level] for level in _LEVELS} for rule, tally in _by_rule(commits).items()},
        "commits": [asdict(commit) for commit in commits],
    }
    return log_safe_json(json.dumps(data, indent=2, ensure_ascii=False))


def _editing_tests(commits: Sequence[ReplayedChange]) -> list[ReplayedChange]:
    return [commit for commit in commits if commit.edits_tests]


def _by_rule(commits: Sequence[ReplayedChange]) -> Mapping[str, Counter[Verdict]]:
    """Counts the changes by rule and level, noisiest rule first. A change counts once a rule, at its worst level."""
    tallies: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for commit in commits:
        for rule, verdict in {finding.rule: finding.verdict for finding in reversed(commit.findings)}.items():
            tallies[rule][verdict] += 1
    return dict(sorted(tallies.items(), key=lambda item: ([-item[1][level] for level in _LEVELS], item[0])))


def _commit_lines(commit: ReplayedChange) -> list[str]:
    stops = [finding for finding in commit.findings if finding.verdict is not Verdict.YES]
    return [f"{commit.verdict:<5} {commit.commit[:10]} {one_line(commit.title, 100)}", *finding_lines(stops)]
