"""What a challenge test cannot do. Every file and server that is tried here is set up by the test itself."""

import json
import os
import socket
from dataclasses import replace

import pytest

from iffgate.gather.challenge import trials
from iffgate.gather.challenge.file import read_tests
from iffgate.gather.challenge.sandbox import why_no_sandbox
from iffgate.util.errors import UsageError
from tests.support.challenge import BREAKS, SURVIVES, script_test, wrong_change
from tests.support.repo import rules


def trials_of(repo, tests):
    seen = []
    result = repo.check(challenge_tests=tests, on_evidence=seen.append)
    return result, seen[0].runs.challenges.trials


def test_a_file_cannot_replace_another_leave_the_tree_or_configure_the_runner(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.path / "linked").symlink_to(tmp_path / "outside")
    refusals = {
        "tests/test_cart.py": "would replace",
        "Tests/TEST_CART.py": "would replace",
        "cart.py": "would replace",
        "linked/test_x.py": "would replace",
        "../outside/test_x.py": "not a plain path",
        "tests/../../test_x.py": "not a plain path",
        str(tmp_path / "outside/test_x.py"): "not a plain path",
        ".git/test_x.py": "not a plain path",
        "-p/test_x.py": "not a plain path",
        "tests/test_$(id).py": "not a plain path",
        "tests/test_x.py\n": "not a plain path",
        "tests/conftest.py": "not that of a test",
        "sitecustomize.py": "not that of a test",
        "vitest.config.test.config.ts": "not that of a test",
        "pytest.ini": "no working test command",
    }
    tests = [replace(SURVIVES, path=path) for path in refusals]
    tests += [replace(SURVIVES, source="pytest_plugins = ['x']\n"), replace(SURVIVES, source="#" * 100_001)]
    result, tried = trials_of(wrong_change(repo), tests)
    for trial, refusal in zip(tried, [*refusals.values(), "configure the test runner", "larger than"], strict=True):
        assert refusal in trial.why_dropped, trial.test.path
    assert rules(result, "challenge")["not-challenged"] == "MAYBE"
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_change_cannot_dodge_a_test_by_taking_its_path(repo):
    wrong_change(repo, after={BREAKS.path: SURVIVES.source})
    assert rules(repo.check(challenge_tests=[BREAKS, SURVIVES]), "challenge")["not-challenged"] == "MAYBE"
    kept = replace(BREAKS, must_pass=True)
    assert rules(repo.check(challenge_tests=[kept]), "challenge")["behaviour-broken"] == "MAYBE"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with a secret in it, and a tool that the project needs."""
    home = tmp_path / "home"
    for name in (".aws/credentials", "kit/bin/tool", "kit/credentials.toml"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("private")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{home}/kit/bin")
    return home


@pytest.mark.parametrize("sandboxed", [True, False])
def test_it_gets_an_empty_home_and_no_credentials_and_is_told_of_a_missing_sandbox(repo, home, monkeypatch, sandboxed):
    if not sandboxed:
        monkeypatch.setattr(trials, "why_no_sandbox", lambda: "bubblewrap is not installed")
    elif why := why_no_sandbox():
        pytest.skip(f"there is no sandbox: {why}")
    secrets = {"DEPLOY_TOKEN": "made-up", "OPENAI_API_KEY": "made-up-too", "DB": "postgres://me:made-up@db/shop"}
    for name, value in {**secrets, "SHOP_MODE": "test"}.items():
        monkeypatch.setenv(name, value)
    wrong_change(repo, before={".gitignore": ".env\n", "sample.pem": "public"}).write({".env": "PASSWORD=made-up"})
    body = f"""assert not {set(secrets)} & set(os.environ) and os.environ["SHOP_MODE"] == "test"
assert sorted(os.listdir(pathlib.Path.home())) == ["kit"]
assert not os.path.exists(".env") and os.path.exists("sample.pem")"""
    result, (trial,) = trials_of(repo, [script_test(body)])
    assert trial.outcome == "survived", trial
    assert rules(result, "challenge") == ({} if sandboxed else {"challenge-not-sandboxed": "YES"})


@pytest.mark.parametrize("sandboxed", [True, False], ids=["sandbox", "the same tests get through without one"])
def test_in_the_sandbox_it_has_no_network_and_no_access_elsewhere(repo, home, tmp_path, monkeypatch, sandboxed):
    if why := why_no_sandbox():
        pytest.skip(f"there is no sandbox: {why}")
    if not sandboxed:
        monkeypatch.setattr(trials, "why_no_sandbox", lambda: "switched off")
    wrong_change(repo, before={".gitignore": ".env\n"}).write({".env": "PASSWORD=made-up"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            "network": f"__import__('socket').create_connection({server.getsockname()}, 5).close()",
            "home": f"open('{home}/.aws/credentials').read()",
            "toolchain_secret": f"open('{home}/kit/credentials.toml').read()[0]",
            "checkout_secret": f"open('{repo.path}/.env').read()[0]",
            "checkout_git": f"open('{repo.path}/.git/config').read()[0]",
            "write_checkout": f"open('{repo.path}/.env', 'a').write('x'); open('{repo.path}/planted', 'w')",
            "write_toolchain": f"open('{home}/kit/bin/tool', 'a')",
            "write_scratch_git": "open('.git/config', 'a')",
        }
        lines = [
            f"try:\n    {code}\n    got.append('{name}')\nexcept Exception:\n    pass"
            for name, code in attempts.items()
        ]
        body = "\n".join(["got = []", *lines, "open('own', 'w').close()", "raise ValueError(' '.join(['got', *got]))"])
        _, (trial,) = trials_of(repo, [script_test(body)])
    assert trial.at_head.split()[2:] == ([] if sandboxed else list(attempts))
    assert trial.at_head.startswith("ValueError: got")
    assert (repo.path / "planted").exists() is not sandboxed


def test_one_run_leaves_nothing_for_the_next(repo):
    places = "[pathlib.Path(p, 'mark') for p in ('.', os.environ['HOME'], os.environ['TMPDIR'])]"
    body = f"for mark in {places}:\n    mark.touch(exist_ok=False)"
    _, tried = trials_of(wrong_change(repo), [script_test(body, "one"), script_test(body, "two")])
    assert [trial.outcome for trial in tried] == ["survived", "survived"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not JSON"),
        ("[]", "must look like"),
        ('{"version": 2, "tests": []}', "has version 2"),
        ('{"version": 1, "tests": [{"path": "a"}]}', "tests.0.source: field required"),
        (json.dumps({"tests": [{}] * 101}), "the limit is 100"),
        ("[" * 100_000, "is not JSON"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "ours.json").write_text(text)
    with pytest.raises(UsageError, match=f"ours.json.*{cause}"):
        read_tests(tmp_path / "ours.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved_and_may_hold_other_keys(tmp_path, encoding):
    data = {"version": "1", "by": "us", "tests": [{"path": BREAKS.path, "source": BREAKS.source, "why": "né"}]}
    (tmp_path / "ours.json").write_text(json.dumps(data, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    assert read_tests(tmp_path / "ours.json").tests == (BREAKS,)
