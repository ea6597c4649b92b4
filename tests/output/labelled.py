"""The labelled outputs. `python -m tests.output.labelled` prints the error rates that the docs give."""

from pathlib import Path

from iffgate.documents.yaml_text import YamlText
from iffgate.output import Condition, verify

BATCHES = sorted(Path(__file__).parent.glob("outputs-*.yml"))


def judged(batch):
    """Each output with its label and the verdict that it gets."""
    for label, entries in YamlText(batch.read_text(encoding="utf-8"), batch.name).data.items():
        for entry in entries:
            parts = dict(entry) if isinstance(entry, dict) else {"output": entry}
            output = parts.pop("output")
            yield output, label, verify(output, Condition(**parts)).verdict


if __name__ == "__main__":
    for batch in BATCHES:
        rows = list(judged(batch))
        good = [verdict for _, label, verdict in rows if label == "YES"]
        bad = [verdict for _, label, verdict in rows if label != "YES"]
        wrong = [row for row in rows if row[1] != row[2]]
        print(
            f"{batch.stem}: exact {len(rows) - len(wrong)}/{len(rows)}, false YES {bad.count('YES')}/{len(bad)}, "
            f"false alarm {len(good) - good.count('YES')}/{len(good)} (NO: {good.count('NO')})"
        )
        for output, label, verdict in wrong:
            print(f"  {verdict}, labelled {label}: {output!r}")
