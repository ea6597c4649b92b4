"""An ordinary issue is a good enough task once proof or challenges stand in for its checks."""

import sys

import pytest

ISSUE = "Sizes of 1,000 and more should be shown in thousands."
FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "sizes.py": "def show(size):\n    return str(size)\n",
    "tests/test_sizes.py": "from sizes import show\n\n\ndef test_small():\n    assert show(5) == '5'\n",
}
ADD_TEST = "open('tests/test_sizes.py', 'a').write('\\n\\ndef test_large():\\n    assert show(2000) == \"2k\"\\n')"


def writes(limit):
    source = f"def show(size):\n    return f'{{size // 1000}}k' if size >= {limit} else str(size)\n"
    return f"Path('sizes.py').write_text({source!r})"


@pytest.fixture(autouse=True)
def _project(repo):
    repo.commit(FILES)


def rules(record):
    return [[failure["rule"] for failure in round["failures"]] for round in record["history"]]


def test_with_proof_the_maker_is_sent_back_until_a_test_needs_its_change(script, run_loop):
    maker = script(f"{writes(1000)}\nif 'fails without the change' in prompt.partition('iffgate says')[2]: {ADD_TEST}")
    record = run_loop(maker, "--prove", task=ISSUE)
    assert (record["stop"], rules(record)) == ("passed", [["fix-without-test"], []])


def test_a_counterexample_goes_back_to_the_maker_and_stays_a_check(repo, script, run_loop, tmp_path):
    source = "from sizes import show\n\n\ndef test_hundreds():\n    assert show(500) == '500'\n"
    other = source.replace("500", "7")
    # The model finds the fault once. Later it proposes only a test that passes.
    model = f"""
        import json, pathlib, sys
        prompt, asked = sys.stdin.read(), pathlib.Path({str(tmp_path / "asked")!r})
        source = {other!r} if asked.exists() else {source!r}
        asked.touch()
        print(json.dumps({{"tests": [{{"path": "tests/test_challenge.py", "source": source}}]}}))
    """
    maker = script(f"""
        if number == 1: {writes(100)}; {ADD_TEST}
        if number == 2: assert "show(500) == '500'" in prompt; {writes(200)}
        if number == 3: {writes(1000)}
    """)
    verifier = f"--model=command:{sys.executable} {repo.outside('model.py', model)}"
    record = run_loop(maker, "--challenge", verifier, "--max-rounds=4", task=ISSUE)
    assert ["behaviour-broken" in found for found in rules(record)] == [True, True, False]
