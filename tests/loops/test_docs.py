"""The examples and figures of the pages on the library, the loop and the harness."""

import subprocess

from iffgate.loops.makers import PRESETS
from iffgate.loops.stops import Stop
from iffgate.util.markdown import parse_markdown
from tests.agent_text.labelled import rates
from tests.loops.shop import NOTES
from tests.support.tools import ROOT, tool


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    return [fence.text for fence in parse_markdown(page(name)).fences if fence.language == language]


def test_the_librarys_examples_run(repo, monkeypatch, capsys):
    repo.commit(NOTES)
    monkeypatch.chdir(repo.path)
    exec("\n".join(examples("library.md", "python")), {})
    assert "max-rounds the change is empty" in capsys.readouterr().out


def test_the_error_rates_are_those_measured():
    assert rates() in page("library.md")


def test_every_stop_and_preset_is_described():
    assert all(f"| `{stop}` |" in page("loops.md") for stop in Stop)
    assert all(" ".join((name, *preset.arguments((), None))) in page("loops.md") for name, preset in PRESETS.items())


def test_the_example_job_passes(repo, iffgate_here):
    repo.commit(NOTES)
    repo.write({"jobs/triage.yml": examples("harness.md", "yaml")[0]})
    assert "passed" in iffgate_here("harness", "run", "jobs/triage.yml").stdout


def test_the_scheduled_workflow_is_valid():
    workflow = examples("harness.md", "yaml")[-1]
    done = subprocess.run([tool("actionlint"), "-"], input=workflow, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")
