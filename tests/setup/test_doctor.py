import pytest

from iffgate.setup.doctor import examine
from iffgate.setup.init import InitOptions, init
from tests.support.fake_github.setups import template
from tests.support.fake_github.site import GitHub
from tests.support.fake_github.state import REPOSITORY, Token

ONE_STEP = """\
on: [pull_request]
jobs:
  test:
    permissions: {contents: read, issues: read, checks: write, statuses: write, pull-requests: write}
    steps:
      - run: pytest --junitxml=junit.xml
      - uses: my-org/iffgate@v1
        if: ${{ !cancelled() }}
        with: {tests: junit.xml}
"""
SOUND = {
    ".github/workflows/ci.yml": ONE_STEP,
    ".github/workflows/follow-up.yml": template("iffgate-follow-up.yml").replace("OWNER", "my-org"),
    ".github/CODEOWNERS": "/.github/ @my-org/maintainers\n",
}


def troubles(repo):
    found = [d for d in examine(repo.path) if d.level != "ok" and not d.found.startswith("not checked")]
    assert all(diagnosis.fix for diagnosis in found)
    return [f"{diagnosis.level}: {diagnosis.found}" for diagnosis in found]


def test_a_sound_set_up_exits_0_and_says_what_it_could_not_check(repo):
    done = repo.write(SOUND).iffgate("doctor")
    assert (done.returncode, troubles(repo)) == (0, [])
    assert "not checked: whether the status is required" in done.stdout


def test_no_gate_at_all_exits_1(repo):
    done = repo.iffgate("doctor")
    assert done.returncode == 1
    assert "fix: run `iffgate init`" in done.stdout


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("statuses: write", "statuses: read", "does not ask for `statuses: write`"),
        ("if: ${{ !cancelled() }}", "id: gate", "the gate is skipped when a test fails"),
        ("[pull_request]", "[push]", "does not run on pull requests"),
        ("[pull_request]", "[pull_request_target]", "gives forks' code a write token"),
        ("[pull_request]", "{pull_request: {paths: [src/**]}}", "never gets the status"),
        ("  test:", "  iffgate:", "the job has the status's name"),
        ("  test:", "  test:\n    strategy: {matrix: {os: [a, b]}}", "every row of the matrix posts"),
        ("{tests: junit.xml}", "{tests: junit.xml, lnt: a}", "no input 'lnt'; did you mean 'lint'?"),
        ("{tests: junit.xml}", "{}", "the gate gets no test report"),
        ("{tests: junit.xml}", "{tests: out/results.xml}", "nothing seems to write out/results.xml"),
        ("    steps:", "   steps:", "ci.yml:5: not valid YAML"),
    ],
)
def test_each_fault_of_the_one_step_set_up(repo, right, wrong, said):
    [trouble] = troubles(repo.write({**SOUND, ".github/workflows/ci.yml": ONE_STEP.replace(right, wrong)}))
    assert said in trouble


@pytest.mark.parametrize(
    ("name", "right", "wrong", "said"),
    [
        ("iffgate.yml", "actions: read", "", "does not ask for `actions: read`"),
        ("iffgate.yml", "iffgate-evidence/evidence.json", "junit.xml", "an artifact named 'junit.xml'"),
        ("iffgate.yml", ", iffgate relay", "", "no review wakes the gate"),
        ("iffgate.yml", "  workflow_dispatch:", "  schedule: [{cron: '0 * * * *'}]", "has a `schedule`"),
        ("iffgate-relay.yml", "if: github.event_name == 'never'", "", "runs a billed job each time"),
        ("iffgate-tests.yml", "name: iffgate tests", "name: iffgate test", "did you mean 'iffgate test'?"),
        ("iffgate-tests.yml", "  pull_request:", "  pull_request: {paths: [a]}", "would get no status"),
        ("iffgate-tests.yml", "  merge_group:", "  pull_request_target:", "refuses to run a change's code"),
    ],
)
def test_each_fault_of_the_separate_workflow(repo, name, right, wrong, said):
    init(repo.write({"test_a.py": "def test_a(): ..."}).path, InitOptions())
    before, path = troubles(repo), repo.path / ".github/workflows" / name
    path.write_text(path.read_text().replace(right, wrong))
    assert said in next(trouble for trouble in troubles(repo) if trouble not in before)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".iffgate.yml": "protcted: []"}, "problem: .iffgate.yml:1: unknown key 'protcted'"),
        (
            {".iffgate.yml": "protected: [migratoins/]"},
            "advice: .iffgate.yml: the pattern 'migratoins/' matches no file",
        ),
        ({".github/CODEOWNERS": "src/ @my-org/maintainers"}, "advice: .github/ has no code owner"),
    ],
)
def test_the_policy_and_the_owners(repo, files, said):
    [trouble] = troubles(repo.write({**SOUND, **files}))
    assert trouble.startswith(said)


@pytest.mark.parametrize(
    ("required", "said"), [("iffgate", []), ("test", ["is not required"]), ("iffgate verdict", ["can hang"])]
)
def test_with_a_token_it_asks_whether_the_status_is_required(repo, tmp_path, monkeypatch, required, said):
    github = GitHub(tmp_path / "origin", {})
    github.state.tokens["secret"] = Token()
    parameters = {"required_status_checks": [{"context": required}]}
    github.state.rules.append({"type": "required_status_checks", "parameters": parameters})
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    monkeypatch.setenv("GITHUB_API_URL", f"{github.server.url}/api/v3")
    repo.git("remote", "add", "origin", f"git@git.example.com:{REPOSITORY}.git")
    try:
        found = troubles(repo.write(SOUND))
    finally:
        github.server.stop()
    assert len(found) == len(said), found
    assert all(words in trouble for words, trouble in zip(said, found, strict=True))


def test_a_token_is_not_sent_to_whatever_host_the_remote_names(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    repo.write(SOUND).git("remote", "add", "origin", "https://git.example.invalid/a/b.git")
    assert examine(repo.path)[-1].fix == "set GITHUB_REPOSITORY and GITHUB_API_URL, and run this again"


def test_uploaded_reports_must_survive_a_failure_and_their_workflows_name_is_a_pattern(repo):
    steps = "[{uses: actions/upload-artifact@v4, if: always(), with: {name: junit}}]"
    ci = f"name: C++\non: [pull_request]\njobs:\n  test:\n    steps: {steps}\n"
    init(repo.write({".github/workflows/ci.yml": ci}).path, InitOptions(action="my-org/iffgate"))
    gate = repo.path / ".github/workflows/iffgate.yml"
    gate.write_text(gate.read_text().replace("\\", ""))
    said = "\n".join(troubles(repo.write({".github/workflows/ci.yml": ci.replace("if: always(), ", "")})))
    for words in ("reads the name 'C++' as a pattern", "is not uploaded when a test fails", "leaves no baseline"):
        assert words in said


@pytest.mark.parametrize(("total", "code", "said"), [(3, 0, "passes on the default branch"), (4, 1, "fails on the")])
def test_it_tries_the_commands_on_the_default_branch(repo, total, code, said):
    repo.commit({**SOUND, "test_a.py": f"def test_a():\n    assert 1 + 2 == {total}\n"})
    done = repo.iffgate("doctor", "--run")
    assert (done.returncode, said in done.stdout) == (code, True), done.stdout
