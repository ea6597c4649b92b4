"""The labelled outputs. `python -m tests.agent_text.labelled` prints the error rates that the docs give."""

from functools import cache
from pathlib import Path

from iffgate.agent_text import Condition, verify
from iffgate.util.yaml_text import YamlText


@cache
def judged():
    """Each output, with its label and the verdict that it gets."""
    rows = []
    for batch in sorted(Path(__file__).parent.glob("outputs-*.yml")):
        for label, entries in YamlText(batch.read_text(encoding="utf-8"), batch.name).data.items():
            for entry in entries:
                parts = dict(entry) if isinstance(entry, dict) else {"output": entry}
                output = parts.pop("output")
                rows.append((output, label, verify(output, Condition(**parts)).verdict))
    return rows


def rates():
    """The cells of a row in docs/library.md."""
    rows = judged()
    good = [verdict for _, label, verdict in rows if label == "YES"]
    bad = [verdict for _, label, verdict in rows if label != "YES"]
    right = sum(label == verdict for _, label, verdict in rows)
    alarms = len(good) - good.count("YES")
    return f"| {right} of {len(rows)} | {bad.count('YES')} of {len(bad)} | {alarms} of {len(good)} |"


if __name__ == "__main__":
    print("| right verdict | false YES | false alarm |", rates(), sep="\n")
