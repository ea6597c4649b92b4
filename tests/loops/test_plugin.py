"""The plugin, the pre-commit definition and the paragraph for agents are thin: each only names a real command."""

import json
import re
import shlex

import click
import pytest
import yaml

from iffgate import __version__
from iffgate.cli._group import iffgate
from tests.support.tools import ROOT

PLUGIN = ROOT / "plugin"


def options_of(line):
    """Fails for a command or an option that iffgate does not have."""
    _, name, *words = shlex.split(line)
    command = iffgate.get_command(click.Context(iffgate), name)
    flags = {word for word in words if word.startswith("--")}
    assert flags <= {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    return name, flags


def test_the_marketplace_leads_to_the_plugin_of_this_release():
    (entry,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    manifest = json.loads((ROOT / entry["source"] / ".claude-plugin/plugin.json").read_text())
    assert (manifest["name"], manifest["version"]) == (entry["name"], __version__)


def test_the_stop_hook_is_the_command():
    ((hook,),) = (group["hooks"] for group in json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]["Stop"])
    assert (hook["type"], options_of(hook["command"])) == ("command", ("hook", set()))


@pytest.mark.parametrize("name", ["check", "cost", "loop"])
def test_each_skill_runs_the_command_of_its_name(name):
    _, front, body = (PLUGIN / "skills" / name / "SKILL.md").read_text().split("---\n")
    about = yaml.safe_load(front)
    line = re.search("`(iffgate [^`]+)`", body)[1]
    assert options_of(f"{line} {re.sub(r'[][]', '', about['argument-hint'])}")[0] == about["name"] == name
    assert about.get("disable-model-invocation", False) is (name == "loop")  # only a person starts to spend


def test_the_pre_commit_hook_judges_what_is_staged():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert options_of(" ".join([hook["entry"], *hook["args"]])) == ("hook", {"--staged", "--no-run"})


def test_the_paragraph_for_agents_names_real_commands():
    lines = re.findall("`(iffgate [^`]+)`", (ROOT / "src/iffgate/loops/agents_paragraph.md").read_text())
    assert [options_of(line)[0] for line in lines] == ["check", "explain"]
