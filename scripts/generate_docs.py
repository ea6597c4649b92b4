"""`./dev docs`: writes the pages that come from the code. A test fails when one is stale."""

import json
from pathlib import Path

from iffgate.core.policy.file import json_schema
from iffgate.judge.gate import all_rules
from iffgate.render.rules import reference

DOCS = Path(__file__).parents[1] / "docs"


def pages() -> dict[Path, str]:
    return {
        DOCS / "rules.md": reference(),
        DOCS / "policy.schema.json": json.dumps(json_schema(all_rules()), indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
