"""Builds the repositories and reports that the speed benchmark judges."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

FUNCTIONS = 25


def module(number: int, edited: bool = False) -> str:
    """A hundred lines of source. The edit rewrites line 3."""
    bodies = ["amount + RATE * 1" if edited and n == 0 else f"amount + {n}" for n in range(FUNCTIONS)]
    return "".join(
        f"def price_{number}_{n}(amount):\n    '''A price.'''\n    return {b}\n\n" for n, b in enumerate(bodies)
    )


def test_module(number: int, tests: int) -> str:
    cases = (
        f"def test_price_{n}():\n"
        f"    assert module_{number}.price_{number}_{n % FUNCTIONS}({n}) == {n + n % FUNCTIONS}\n"
        for n in range(tests)
    )
    return f"from shop import module_{number}\n\n\n" + "\n\n".join(cases)


def workflow(commands: Iterable[str]) -> str:
    """A job for each command."""
    jobs = (
        f"  job{n}:\n    runs-on: ubuntu-latest\n"
        f"    steps:\n      - uses: actions/checkout@v4\n      - run: {command}\n"
        for n, command in enumerate(commands)
    )
    return "on: pull_request\njobs:\n" + "".join(jobs)


def tox(commands: Sequence[str]) -> str:
    """An environment for each command."""
    names = "".join(f"    env{n}\n" for n in range(len(commands)))
    sections = "".join(f"[testenv:env{n}]\ncommands = {command}\n" for n, command in enumerate(commands))
    return f"[tox]\nenvlist =\n{names}{sections}"


def with_files(folder: Path, before: Mapping[str, str], after: Mapping[str, str]) -> Path:
    """A repository with the files `before` on `main`, and the files `after` written over them on the branch `work`."""
    folder.mkdir(parents=True)
    _git(folder, "init", "--initial-branch=main")
    _commit(folder, before)
    _git(folder, "switch", "--create", "work")
    _commit(folder, after)
    return folder


def repository(folder: Path, sources: int, edited_sources: int, edited_tests: int = 0) -> Path:
    """`main`, and a branch `work` that edits some sources and adds a test to some test files."""
    tests = max(edited_tests, 20)
    before = {f"shop/module_{n}.py": module(n) for n in range(sources)}
    before |= {f"tests/test_module_{n}.py": test_module(n, FUNCTIONS - (n < edited_tests)) for n in range(tests)}
    after = {f"shop/module_{n}.py": module(n, edited=True) for n in range(edited_sources)}
    after |= {f"tests/test_module_{n}.py": test_module(n, FUNCTIONS) for n in range(edited_tests)}
    return with_files(folder, before, after)


def junit(path: Path, cases: int, first_module: int = 0, long_names: bool = False, skips: bool = False) -> Path:
    """25 tests to a module; with `skips`, one in twenty is skipped. Long names bring 200,000 cases to 29 MB."""
    tail = "[a-customer-with-a-coupon-and-two-items-in-the-cart-pays-less]" if long_names else ""
    skipped = '><skipped type="pytest.skip" message="needs a database">no database</skipped></testcase'
    lines = (
        f'<testcase classname="tests.test_module_{first_module + n // FUNCTIONS}" '
        f'name="test_price_{n % FUNCTIONS}{tail}" time="0.001"{skipped if skips and n % 20 == 7 else " /"}>\n'
        for n in range(cases)
    )
    return _write(path, f'<testsuites><testsuite name="pytest" tests="{cases}">\n', lines, "</testsuite></testsuites>")


def cobertura(path: Path, sources: int) -> Path:
    def classes() -> Iterator[str]:
        for n in range(sources):
            yield f'<class name="module_{n}.py" filename="shop/module_{n}.py"><methods/><lines>\n'
            yield from (f'<line number="{line}" hits="{int(line % 7 != 0)}"/>\n' for line in range(1, 101))
            yield "</lines></class>\n"

    start = '<coverage version="7"><sources><source>.</source></sources><packages><package name="shop"><classes>\n'
    return _write(path, start, classes(), "</classes></package></packages></coverage>")


def ruff(path: Path, findings: int, sources: int, lines: int = 100) -> Path:
    def records() -> Iterator[str]:
        for n in range(findings):
            place = {"row": n // sources % lines + 1, "column": 1}
            record = {"code": "F821", "message": f"Undefined name `name_{n}`", "fix": None, "noqa_row": place["row"]}
            record |= {"filename": f"/build/shop/module_{n % sources}.py", "location": place, "end_location": place}
            yield ("," if n else "") + json.dumps(record)

    return _write(path, "[", records(), "]")


def _write(path: Path, start: str, middle: Iterable[str], end: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write(start)
        file.writelines(middle)
        file.write(end)
    return path


def _commit(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        _write(folder / name, text, (), "")
    _git(folder, "add", "--all")
    _git(folder, "commit", "--message=Change")


def _git(folder: Path, *arguments: str) -> None:
    settings = ("user.name=benchmark", "user.email=benchmark@example.com", "commit.gpgSign=false", "gc.auto=0")
    options = [part for setting in settings for part in ("-c", setting)]
    subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True)
