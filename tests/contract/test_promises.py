"""What was written against a release, or stored with it, keeps working. Lines and samples are added, never edited."""

import json
import subprocess
import sys
from pathlib import Path

from iffgate.core.policy import Level
from iffgate.core.policy.file import parse_policy
from iffgate.gather.change.intent import parse_task
from iffgate.judge.gate import all_rules
from iffgate.render.json import from_data, to_data
from tests.contract.surface import promised, surface


def sample(name):
    return (Path(__file__).parent / "samples" / name).read_text(encoding="utf-8")


def holds(now, stored):
    """Whether every key of `stored`, at any depth, has the same value in `now`."""
    if isinstance(stored, dict):
        return all(key in now and holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


def test_no_public_name_disappears():
    assert sorted(promised() - surface()) == []


def test_every_public_name_is_promised():
    assert sorted(surface() - promised()) == [], "run python -m tests.contract.surface"


def test_a_stored_result_opens_whole_and_its_keys_are_still_written():
    stored = json.loads(sample("result-1.json"))
    assert holds(to_data(from_data(stored)), stored)


def test_a_stored_policy_opens_whole():
    policy = parse_policy(sample("policy-1.yml"), "policy-1.yml", all_rules())
    assert (policy.reviewers, policy.protected, policy.allowed) == (("my-org/maintainers",), ("db/**",), ("**",))
    assert (policy.max_changed_lines, policy.min_coverage, policy.roles) == (800, 80, {"docs": ("site/**",)})
    assert [policy.level("test-failed", path) for path in ("a.py", "lab/a.py")] == [Level.BLOCK, Level.NOTE]
    assert (policy.agents.label, policy.agents.rules) == ("agent", {"task-missing": Level.REVIEW})
    assert (policy.commands["build"].run, policy.model.name, policy.github.strikes) == ("make", "ollama:small", 4)


def test_a_stored_task_opens_whole():
    task = parse_task(sample("task-1.md"), "task-1.md")
    assert (task.kind, task.checklist, task.problems) == ("fix", ("An expired coupon is refused.",), ())
    assert list(map(str, task.done)) == ["test: *test_half", "changes: src/**", "untouched: db/**", "command: build"]


def test_heavy_libraries_load_only_on_the_path_that_needs_them(repo):
    repo.change({}, {"README.md": "Hello"})
    code = "import sys, iffgate; iffgate.check(); iffgate.verify; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], cwd=repo.path, text=True).split()
    heavy = {
        "github",
        "requests",
        "pydantic",
        "yaml",
        "rich",
        "click",
        "tree_sitter",
        "jsonschema",
        "iffgate.gather.model",
    }
    assert heavy.intersection(loaded) == set()
