"""Calls GitHub's own workflow parser and expression evaluator, which `run` has bundled."""

import json
import subprocess
from pathlib import Path

BUNDLE = Path(__file__).with_name("tools") / "node_modules" / "github.cjs"


def parse_errors(files):
    """`files` maps names to texts."""
    errors = _ask("parse", [{"name": name, "content": text} for name, text in files.items()])
    return [message for messages in errors for message in messages]


def evaluate(expression, github):
    [value] = _ask("evaluate", [{"expression": expression, "github": github}])
    return value


def _ask(task, items):
    return json.loads(subprocess.check_output(["node", BUNDLE, task], input=json.dumps(items), text=True))
