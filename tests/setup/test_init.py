import json
from textwrap import dedent

import pytest
import yaml

from iffgate import UsageError
from iffgate.gather.run.detect import detect
from iffgate.setup import action_address
from iffgate.setup.doctor import examine
from iffgate.setup.init import InitOptions, add_to_agents_file, init
from iffgate.util.git import Repository
from tests.support.linters import complaints

PYTHON = {
    "pyproject.toml": "[build-system]\n[project]\nname = 'cart'\n[project.optional-dependencies]\ntest = ['pytest']\n",
    "tests/test_cart.py": "def test_total():\n    assert sum([1, 2]) == 3\n",
}
NODE = {
    "package.json": json.dumps({"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}),
    "package-lock.json": "{}",
    "cart.test.js": "import { expect, test } from 'vitest'\ntest('total', () => expect(1 + 2).toBe(3))\n",
}
GO = {
    "go.mod": "module example.com/cart\n\ngo 1.21\n",
    "cart_test.go": 'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {}\n',
}
MONOREPO = {
    **{f"web app/{name}": text for name, text in NODE.items()},
    **{f"api/{name}": text for name, text in PYTHON.items()},
    "api/uv.lock": "",
    "engine/Cargo.toml": "[package]\nname = 'engine'\n",
    "billing/pom.xml": "<project/>",
}
RUBY = {"Gemfile": "gem 'rspec'\n", ".rspec": "", "spec/cart_spec.rb": "describe('cart') { it('adds') {} }\n"}
DOTNET = {"Cart.sln": "", "Cart.Tests/Cart.Tests.csproj": "<Project/>"}
UPLOADS = """\
name: "C/C++, test"
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "results-${{ matrix.os }}", path: junit.xml}
"""
CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1"
CI = f"""\
name: CI
on: [push, pull_request]
env:
  DATABASE_URL: postgres://localhost/cart
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: {CHECKOUT} # v7.0.1
      - run: pip install ruff
      - run: sed -i '' /hook/d pyproject.toml
      - run: ruff check .
  test:
    runs-on: ${{{{ matrix.os }}}}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
    services:
      database:
        image: postgres@sha256:{"0" * 64}
    steps:
      - uses: {CHECKOUT} # v7.0.1
        with:
          submodules: true
      - name: Log in to the package index
        id: login
        run: ./login
        env:
          TOKEN: ${{{{ secrets.INDEX_PASSWORD }}}}
      - run: pip install private --index-url ${{{{ steps.login.outputs.url }}}}
      - run: |
          pip install -e '.[test]'
          playwright install chromium
      - run: black --check .
      - name: Test
        run: pytest -q tests

      # The last step.
      - run: echo done
"""


@pytest.fixture(autouse=True)
def _installed_from_nowhere(monkeypatch):
    monkeypatch.setattr(action_address, "_installed_from", lambda: "")


def workflows(repo):
    return {path.name: yaml.safe_load(path.read_text()) for path in (repo.path / ".github/workflows").iterdir()}


def initialised(repo, files, **options):
    repo.commit(files)
    done, next_steps = init(repo.path, InitOptions(**options))
    return "\n".join([*done, *next_steps])


def problems(repo):
    return [diagnosis.found for diagnosis in examine(repo.path) if diagnosis.level == "problem"]


def assert_sound(repo):
    ours = [f".github/workflows/{name}" for name in workflows(repo) if name.startswith("iffgate")]
    assert (complaints(repo.path, *ours), problems(repo)) == ([], [])


def commands(repo):
    with Repository(repo.path) as repository:
        return [command.line for command in detect(repository.working_tree())]


@pytest.mark.parametrize(
    ("project", "install"),
    [
        (PYTHON, "-e '.[test]'"),
        (NODE, "npm ci"),
        (GO, "setup-go"),
        (RUBY, "bundler-cache: true"),
        (DOTNET, "dotnet test --logger trx"),
        (MONOREPO, "uv sync"),
    ],
)
def test_with_no_ci_it_writes_a_job_that_fits_the_project(repo, project, install):
    said = initialised(repo, project, action="my-org/iffgate")
    assert "add `iffgate` to the status checks" in said
    assert ("the install steps are a guess" in said) == (project is not DOTNET)
    assert install in (repo.path / ".github/workflows/iffgate-tests.yml").read_text()
    assert_sound(repo)


def test_it_copies_the_set_up_of_the_projects_own_jobs_and_runs_the_proof(repo):
    said = initialised(repo, {**PYTHON, ".github/workflows/ci.yml": CI}, action="my-org/iffgate")
    job = workflows(repo)["iffgate-tests.yml"]["jobs"]["tests"]
    assert job["steps"] == [
        {"uses": CHECKOUT, "with": {"submodules": True, "persist-credentials": False}},
        {"run": "pip install -e '.[test]'\nplaywright install chromium\n"},
        {"run": "pip install ruff"},
        {"uses": "my-org/iffgate/run@v1"},
    ]
    assert job["strategy"] == {"matrix": {"include": [{"os": "ubuntu-latest"}]}}
    assert (list(job["services"]), list(job["env"])) == (["database"], ["DATABASE_URL"])
    assert "# v7.0.1" in (repo.path / ".github/workflows/iffgate-tests.yml").read_text()
    assert "the step `Log in to the package index` of `test` in .github/workflows/ci.yml was not copied" in said
    assert "--in-job" in said
    assert_sound(repo)


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        ("pip install hypothesis && python make_data.py && pytest", ["pip install hypothesis", "python make_data.py"]),
        ("make test", ["pip install hypothesis"]),
        ("python make_data.py && pytest `find dist/*.py`", ["python make_data.py"]),
        ("pytest $(find dist/*.py)", []),
    ],
)
def test_what_a_test_step_does_first_is_kept(repo, step, kept):
    makefile = "test: deps\n\tpytest\ndeps:\n\tpip install hypothesis\n"
    initialised(repo, {**PYTHON, "Makefile": makefile, ".github/workflows/ci.yml": CI.replace("pytest -q tests", step)})
    steps = workflows(repo)["iffgate-tests.yml"]["jobs"]["tests"]["steps"]
    assert [step["run"] for step in steps if "taken out" in step.get("name", "")] == kept


def test_a_matrix_value_that_comes_from_another_job_is_left_empty_and_pointed_out(repo):
    ci = """
    on: pull_request
    jobs:
      versions: {uses: shop/actions/.github/workflows/versions.yml@v1}
      test:
        needs: versions
        runs-on: ubuntu-latest
        strategy:
          matrix:
            python: ${{ fromJson(needs.versions.outputs.all) }}
        steps:
          - uses: actions/setup-python@v6
            with:
              python-version: ${{ matrix.python }}
          - run: pytest
    """
    said = initialised(repo, {**PYTHON, ".github/workflows/ci.yml": dedent(ci)})
    assert workflows(repo)["iffgate-tests.yml"]["jobs"]["tests"]["strategy"] == {
        "matrix": {"include": [{"python": ""}]}
    }
    assert "the matrix value `python` of `test` in .github/workflows/ci.yml was not copied" in said


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_in_the_existing_job_the_action_stands_in_for_the_test_step_of_one_row(repo, line_end):
    repo.commit(PYTHON)
    path = repo.path / ".github/workflows/ci.yml"
    path.parent.mkdir(parents=True)
    path.write_text(CI, newline=line_end)
    before = commands(repo)
    initialised(repo, {}, in_job=True, action="my-org/iffgate")
    condition = "github.event_name == 'pull_request' && matrix.os == 'ubuntu-latest'"
    added = f"""\
        if: ${{{{ !({condition}) }}}}
      - uses: my-org/iffgate/run@v1
        if: ${{{{ {condition} }}}}
        with:
          whole-suite: true
"""
    assert path.read_bytes().decode() == CI.replace("-q tests\n", f"-q tests\n{added}").replace("\n", line_end)
    assert sorted(workflows(repo)) == ["ci.yml", "iffgate-relay.yml", "iffgate.yml"]
    assert commands(repo) == before
    (path.parent / "iffgate.yml").unlink()
    assert "edited" not in initialised(repo, {}, in_job=True)
    assert_sound(repo)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("run: pytest -q tests", "run: pytest -q tests && ./smoke.sh", "does more than"),
        ("run: echo done", "run: coverage report", "may need files that the tests write"),
        ("[push, pull_request]", "[push]", "no `pull_request` trigger"),
    ],
)
def test_it_refuses_to_shrink_what_the_existing_job_does(repo, old, new, why):
    with pytest.raises(UsageError, match=why):
        initialised(repo, {**PYTHON, ".github/workflows/ci.yml": CI.replace(old, new)}, in_job=True, action="a/iffgate")
    assert repo.git("status", "--porcelain") == ""


def test_with_a_model_the_key_and_the_changes_code_never_share_a_job(repo):
    files = {**PYTHON, ".github/workflows/ci.yml": CI}
    said = initialised(repo, files, model="anthropic:claude-opus-5-5", action="my-org/iffgate")
    jobs = [job for name, workflow in workflows(repo).items() if name != "ci.yml" for job in workflow["jobs"].values()]
    with_key = [job for job in jobs if "secrets." in json.dumps(job)]
    assert [any("run" in step or "checkout" in step["uses"] for step in job["steps"]) for job in with_key] == [
        False
    ] * 2
    assert "database" in workflows(repo)["iffgate-challenge.yml"]["jobs"]["run"]["services"]
    assert "IFFGATE_MODEL_KEY" in said
    assert_sound(repo)


def test_reports_alone_come_from_what_ci_already_uploads(repo):
    initialised(repo, {**PYTHON, ".github/workflows/ci.yml": UPLOADS}, reports_only=True)
    written = workflows(repo)
    assert sorted(written) == ["ci.yml", "iffgate-relay.yml", "iffgate.yml"]
    assert written["iffgate.yml"][True]["workflow_run"]["workflows"] == ["C/C\\+\\+, test", "iffgate relay"]
    assert written["iffgate.yml"]["jobs"]["gate"]["steps"][0]["with"] == {"tests": "results-*/**\n"}


def test_the_actions_address_is_where_iffgate_came_from_or_a_placeholder_that_is_pointed_out(repo, monkeypatch):
    assert "replace the placeholder OWNER" in initialised(repo, PYTHON)
    assert [problem.split("`")[1] for problem in problems(repo)] == ["OWNER/iffgate/run@v1", "OWNER/iffgate@v1"]
    monkeypatch.setattr(action_address, "_installed_from", lambda: "https://github.com/my-org/iffgate.git")
    assert action_address.action_address(None, []) == "my-org/iffgate@v1"
    with pytest.raises(UsageError, match="--action must be like"):
        action_address.action_address("a/b\nrun: x", [])


def test_it_never_overwrites(repo):
    mine = {".iffgate.yml": "version: 1\n", ".github/workflows/iffgate-relay.yml": "name: mine\n"}
    said = initialised(repo, {**PYTHON, **mine})
    assert {name: (repo.path / name).read_text() for name in mine} == mine
    assert "kept   .iffgate.yml" in said
    again = initialised(repo, {}, in_job=True, advisory=True)
    assert ("wrote" in again, again.count("not applied")) == (False, 2)


def test_an_advisory_start_on_a_branch_of_another_name(repo):
    repo.git("switch", "--quiet", "--create", "release/2")
    initialised(repo, PYTHON, advisory=True)
    assert yaml.safe_load((repo.path / ".github/iffgate.yml").read_text())["github"] == {"advisory": True}
    assert workflows(repo)["iffgate.yml"][True]["push"]["branches"] == ["release/2"]


def test_with_no_tests_it_writes_nothing_and_says_what_to_do(repo):
    with pytest.raises(UsageError, match="have CI upload a report"):
        initialised(repo, {"main.c": ""})
    assert not (repo.path / ".github").exists()


def test_the_paragraph_for_agents_is_added_once_below_what_is_there(repo):
    repo.commit({"AGENTS.md": "Be brief."})
    add_to_agents_file(repo.path)
    add_to_agents_file(repo.path)
    text = (repo.path / "AGENTS.md").read_text()
    assert (text.startswith("Be brief.\n\n## "), text.count("iffgate check")) == (True, 1)
