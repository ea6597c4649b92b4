"""The docs are held to the product: their links resolve, their examples are valid, and generated pages are current."""

import re
import shlex
from textwrap import dedent

import click
import pytest
import yaml
from markdown_it import MarkdownIt

from iffgate.cli._group import iffgate
from iffgate.core.policy.file import json_schema, parse_policy
from iffgate.gather.change.intent import parse_task
from iffgate.judge.gate import all_rules
from scripts.generate_docs import pages
from tests.support.linters import complaints
from tests.support.tools import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
POLICY_KEYS = json_schema(())["properties"].keys()


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def anchors(page):
    parsed = tokens(page)
    headings = (parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(("path", "text"), pages().items(), ids=[path.name for path in pages()])
def test_generated_pages_are_current(path, text):
    assert path.read_text(encoding="utf-8") == text, "run ./dev docs"


def test_links_resolve():
    broken = []
    for page in PAGES:
        for link in (child for token in tokens(page) for child in token.children or ()):
            address = str(link.attrs.get("href") or link.attrs.get("src") or "://")
            name, _, anchor = address.partition("#")
            target = page.parent / name if name else page
            if "://" not in address and (not target.exists() or (anchor and anchor not in anchors(target))):
                broken.append(f"{page.name}: {address}")
    assert broken == []


def test_example_policies_and_tasks_are_valid():
    examples = [(page, text) for page in PAGES for text in blocks(page, "yaml")]
    policies = [(page, text) for page, text in examples if re.search(r"(?m)^[\w-]*", text)[0] in POLICY_KEYS]
    assert len({repr(parse_policy(text, page.name, all_rules())) for page, text in policies}) > 5
    tasks = [parse_task(text, page.name) for page in PAGES for text in blocks(page, "markdown")]
    assert any(task.done for task in tasks)
    assert [problem for task in tasks for problem in task.problems] == []


def test_example_commands_parse():
    scripts = (text.replace("\\\n", " ") for page in PAGES for text in blocks(page, "sh"))
    calls = [call for script in scripts for call in re.findall(r"(?m)^(?:\w+=\S+ )*iffgate ([^|>&;\n]*)", script)]
    assert len(calls) > 10
    for call in calls:
        command, words = iffgate, shlex.split(call, comments=True)
        while isinstance(command, click.Group) and words:
            command = command.get_command(click.Context(command), words.pop(0))
        command.make_parser(click.Context(command)).parse_args(words)


def test_the_readme_s_ten_lines_make_a_sound_workflow(repo):
    [added] = blocks(ROOT / "README.md", "yaml")
    assert len(added.splitlines()) == 10
    job = dedent("""\
        name: ci
        on: pull_request
        jobs:
          test:
            runs-on: ubuntu-latest
        """)
    steps = "    steps:\n      - run: pytest --junitxml=junit.xml"
    pinned = re.sub(r"(?m)^ *#.*", steps, added).replace("@v1", f"@{'0' * 40}")  # the placeholder has no commit yet
    repo.write({".github/workflows/ci.yml": job + pinned})
    assert complaints(repo.path, ".github/workflows/ci.yml") == []
    given = yaml.safe_load(job + pinned)["jobs"]["test"]["steps"][-1]["with"]
    assert given.keys() <= yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))["inputs"].keys()


def test_our_own_workflows_satisfy_the_linters():
    assert complaints(ROOT, *ROOT.glob(".github/workflows/*.yml")) == []
