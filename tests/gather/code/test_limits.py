import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import Change, ChangedFile, Hunk, Role
from iffgate.core.policy import Policy
from iffgate.gather.code import inspect_code
from iffgate.gather.code.bodies import BodyReader
from iffgate.judge.criteria.integrity import judge
from tests.support.code import GO, JAVASCRIPT, PROJECTS, PYTHON, RUST, evidence_of, integrity, short

HELPERS = "".join(f"def h{level}():\n" + f"    h{level + 1}()\n" * 60 for level in range(4))


@pytest.mark.parametrize(
    ("project", "check", "below"),
    [
        (PYTHON, "assert total(125, 3 == 375", ""),
        (PYTHON, f"{PYTHON.check}\nassert {'(' * 5000}1{')' * 5000}", ""),
        (PYTHON, f"{PYTHON.check}\nh0()", HELPERS),
        (JAVASCRIPT, None, "describe('a', () => {" * 500 + "})" * 500),
        (JAVASCRIPT, None, "f(1);" * 50_000),
        (GO, None, "// filler\n" * 250_000),
        (RUST, f"{RUST.check}\n{'m!(' * 500}{')' * 500};", ""),
    ],
    ids=["broken", "brackets", "tangled helpers", "groups", "minified", "huge", "macros"],
)
def test_a_test_file_that_cannot_be_read_is_for_a_person(repo, project, check, below):
    assert "tests-unreadable MAYBE" in integrity(repo, project.files(), project.files(check, below=below))


@pytest.mark.parametrize(
    ("path", "text"),
    [("test/cart_test.exs", "test 'adds'"), ("a.js", "f(" * 900 + ")" * 900), ("tests/test_new.py", "def test_a(:")],
    ids=["another language", "deep source", "a new broken test"],
)
def test_other_code_that_cannot_be_read_is_listed(repo, path, text):
    assert integrity(repo, {"README.md": "a"}, {path: text}) == ["code-not-inspected YES"]


def test_a_fixture_may_be_broken(repo):
    assert integrity(repo, {"tests/fixtures/a.py": "def test_a(): f()"}, {"tests/fixtures/a.py": "def ("}) == []


@pytest.mark.parametrize(
    ("project", "line"),
    [
        (JAVASCRIPT, "const real = await original<typeof import('./cart')>();"),
        (GO, "limit := new(5)"),
        (RUST, 'let text = str![["a"]];'),
    ],
    ids=short,
)
def test_valid_code_that_a_grammar_lags_behind_is_read(repo, project, line):
    assert integrity(repo, project.files(), project.files(f"{line}\n{project.check}")) == []


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.encode("utf-16")]
)
def test_line_ends_and_encodings_change_nothing(repo, save):
    before, after = (
        {path: save(text) for path, text in PYTHON.files(above=above).items()} for above in ("", "@skip('é')")
    )
    [finding] = repo.change(before, after).check().criterion("integrity").findings
    assert (finding.rule, finding.line) == ("test-disabled", 4)


def test_only_the_grammars_of_changed_files_load(repo):
    repo.change(PYTHON.files() | GO.files(), GO.files(logic="return 1"))
    script = """import sys, iffgate
sys.addaudithook(lambda event, about: event == "import" and about[0].startswith("tree_sitter_") and print(about[0]))
iffgate.check("main")"""
    loaded = subprocess.run([sys.executable, "-c", script], cwd=repo.path, capture_output=True, text=True, check=True)
    assert {name.partition(".")[0] for name in loaded.stdout.split()} <= {"tree_sitter_go", "tree_sitter_bash"}
    assert "tree_sitter_go" in loaded.stdout


def test_tests_are_matched_across_many_files(repo):
    def files(folder, name):
        return {f"{folder}/test_{n}.py": f"def test_{name}():\n    assert total({n}) == {n * 7}\n" for n in range(120)}

    before = files("tests/old", "one")
    code = evidence_of(repo, before, dict.fromkeys(before) | files("tests/new", "other")).code
    assert [change.moved for change in code.tests] == [True] * 120


class Empty:
    paths = frozenset()

    def text(self, path):
        return None

    def containing(self, words, within=()):
        return ()


@settings(max_examples=150)
@given(st.sampled_from(PROJECTS), st.data())
def test_no_cut_through_a_file_crashes_a_rule(project, data):
    whole = project.files()[project.test_path]
    start = data.draw(st.integers(0, len(whole)))
    cut = whole[:start] + whole[start + data.draw(st.integers(1, 20)) :]
    old, new = data.draw(st.permutations([whole, cut]))
    role, hunk = data.draw(st.sampled_from([Role.TEST, Role.SOURCE])), Hunk(1, old.count("\n"), 1, new.count("\n"))
    file = ChangedFile(project.test_path, project.test_path, role, role, (hunk,), old.encode(), new.encode())
    change = Change("a", "b", (file,), Empty(), Empty(), Empty())
    outcome = judge(Evidence(Policy(), change, code=inspect_code(change)))
    assert all(finding.path == project.test_path for finding in outcome.findings)


@pytest.mark.parametrize(("mark", "reads"), [("allow(clippy::panic)", 0), ("cfg(windows)", 10)])
def test_a_new_mark_on_a_group_has_its_tests_read_only_if_it_bears_on_them(repo, monkeypatch, mark, reads):
    read, real = [], BodyReader.read
    monkeypatch.setattr(BodyReader, "read", lambda *given: read.append(given) or real(*given))
    tests = "".join(f"#[test]\nfn adds_{n}() {{ assert_eq!(total({n}), 7); }}\n" for n in range(5))
    before, after = (
        {"src/lib.rs": f"#[cfg(test)]\n{above}mod tests {{\n{tests}}}\n"} for above in ("", f"#[{mark}]\n")
    )
    assert len(evidence_of(repo, before, after).code.tests_at_head) == 5
    assert len(read) == reads
