"""Whatever a file holds and however it was saved, reading gives its report or a named error."""

import codecs
import contextlib
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate.cli.read import understood
from iffgate.core.facts.reports import kind_of
from iffgate.gather.reports import errors, source
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.read import read_report
from tests.gather.reports.samples import JSON, SAMPLES, XML, read
from tests.support.repo import iffgate, junit
from tests.support.tools import ROOT

SAVED = {
    "with a byte order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "as UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "as Latin-1": lambda text: text.encode("latin-1"),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
    "with no final line feed": str.rstrip,
    "in colour": lambda text: "".join(f"\x1b[1;31m{line}\x1b[0m\n" for line in text.splitlines()),
    "after a banner": lambda text: f"\n> shop@1.0.0 check\n[INFO] 12:30:01 go\n{{ debug: 1 }}\n\n{text}",
}


@pytest.mark.parametrize("format", SAMPLES)
def test_a_format_is_told_by_its_content(format):
    report = read(SAMPLES[format])
    assert (report.format, report.unfinished) == (format, "")
    if kind_of(report) == "tests":
        assert [case.id.lower()[-4:] for case in report.cases] == ["café"] and len(report.passed) == 1
    elif kind_of(report) == "lint":
        assert [(f.severity, f.message, f.path, f.line) for f in report.findings] == [("error", "no", "café.py", 2)]
    else:
        assert report.files == {"café.py": {2: False}}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(how):
    for text in SAMPLES.values():
        assert read(SAVED[how](text)) == read(text)


def test_words_after_a_document_are_left_out():
    for text in (XML | JSON).values():
        assert read(text + "\nDone in 2.1s.\n") == read(text)


def test_a_warning_before_a_document_is_not_taken_for_the_report():
    assert read("lib/old.py:3: DeprecationWarning: soon\n" + JSON["ruff"]) == read(JSON["ruff"])


def test_a_second_document_is_never_dropped():
    assert len(read(JSON["ruff"] + JSON["ruff"]).findings) == 2
    with pytest.raises(Unreadable, match="junk after document"):
        read(junit(["a::ok"]) + junit(failed=["a::bad"]))


def test_a_regional_code_page_is_read_as_declared():
    report = '<?xml version="1.0" encoding="windows-1251"?>' + junit(["a::тест"])
    assert read(report.encode("cp1251")).passed == read(report).passed == ["a::тест"]


def test_the_size_of_a_piece_changes_nothing(monkeypatch):
    cases = "".join(
        f'<testcase name="é{n}"><failure>&#27;[31m\x1b[0m{n}\r\n&#0;!</failure></testcase>' for n in range(99)
    )
    whole = read(f"<testsuite>{cases}</testsuite>")
    assert whole.cases[7].detail == "7\n!"
    for size in range(200, 260):
        monkeypatch.setattr(source, "CHUNK_BYTES", size)
        assert read(f"<testsuite>{cases}</testsuite>") == whole


@pytest.mark.parametrize("format", [*XML, *JSON])
def test_a_cut_off_document_is_never_read(format):
    data = SAMPLES[format].rstrip().encode()
    for length in range(len(data)):
        with pytest.raises(Unreadable):
            read(data[:length])


@pytest.mark.parametrize("format", ["gotest", "tap", "libtest"])
def test_a_cut_off_log_never_looks_like_a_pass(format):
    for length in range(len(SAMPLES[format])):
        with contextlib.suppress(Unreadable):
            report = read(SAMPLES[format][:length])
            assert report.unfinished or report.cases


def read_or_refuse(content):
    try:
        assert json.dumps(understood(read(content)), allow_nan=False)
    except Unreadable as error:
        assert str(error)


@given(st.sampled_from(list(SAMPLES.values())), st.integers(0, 400), st.integers(0, 20), st.binary(max_size=12))
@settings(max_examples=400)
def test_any_bytes_give_a_report_or_a_named_error(sample, at, dropped, inserted):
    data = sample.encode()
    read_or_refuse(data[: at % len(data)] + inserted + data[at % len(data) + dropped :])
    read_or_refuse(inserted)


def spoiled(value):
    """The document with each of its values in turn replaced by values of every wrong type."""
    yield from (None, True, -1, 1e400, float("nan"), "", "x\ud800", [], [None], [[]], {}, {"a": {}})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for replacement in spoiled(value[key]):
            copy = value.copy()
            copy[key] = replacement
            yield copy


@pytest.mark.parametrize("format", [*JSON, "gotest", "cargo", "mypy-json"])
def test_a_field_of_the_wrong_type_crashes_no_reader(format):
    for document in spoiled(json.JSONDecoder().raw_decode(SAMPLES[format])[0]):
        read_or_refuse(json.dumps(document))


def test_a_broken_side_field_changes_no_result():
    case = '<testcase classname="a" name="b" time="1,5s" line="-9e99" timestamp="never"/>'
    assert read(f'<testsuite tests="many" failures="NaN" errors="-1">{case}</testsuite>').passed == ["a::b"]
    huge = JSON["jest"].replace('"numTotalTests": 2', f'"numTotalTests": {"9" * 5000}, "startTime": NaN')
    assert read(huge) == read(JSON["jest"])


@pytest.mark.parametrize("entity", ['"a&amp;a"', 'SYSTEM "beside.txt"'])
def test_entities_are_refused(entity):
    with pytest.raises(Unreadable, match="entities"):
        read(f'<!DOCTYPE testsuite [<!ENTITY e {entity}>]><testsuite><testcase name="&e;"/></testsuite>')


@pytest.mark.parametrize(
    "content",
    [
        "<testsuite>" * 1000,
        "<testsuite><testcase><failure>" + "<a>" * 1000,
        "<TestRun>" + "<a>" * 1000,
        '{"a":' * 200_000,
        "1..1\n" + "".join(f"{'    ' * depth}ok 1\n" for depth in range(200)),
        "mode: set\na.go:1.1,999999999.1 1 1\n",
    ],
    ids=lambda content: content[:12],
)
def test_input_past_a_limit_is_refused_by_name(content):
    with pytest.raises(Unreadable, match="the limit"):
        read(content)


def test_too_many_tests_are_refused(monkeypatch):
    monkeypatch.setattr(errors, "MAX_RECORDS", 2)
    with pytest.raises(Unreadable, match="limit of 2 tests"):
        read(junit(["a::1", "a::2", "a::3"]))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.xml").open("wb") as file:
        file.truncate(errors.MAX_REPORT_BYTES + 1)
    with pytest.raises(Unreadable, match="limit of 1,024 MiB"):
        read_report(tmp_path / "big.xml")


@pytest.mark.parametrize("tag", ["system-out", "failure"])
def test_a_huge_output_is_read_in_bounded_memory(tmp_path, tag):
    output = ("x" * 99 + "\n") * 150_000
    case = f'<testcase name="a"><{tag}><![CDATA[{output}]]></{tag}></testcase>'
    (tmp_path / "junit.xml").write_text(f"<testsuite>{case}</testsuite>")
    tracemalloc.start()
    report = read_report(tmp_path / "junit.xml")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert understood(report)["cases"] == 1 and peak < len(output)


def test_the_command_shows_what_it_understood(tmp_path):
    (tmp_path / "a").write_text(XML["junit"])
    shown = iffgate("read", tmp_path / "a")
    assert shown.returncode == 0 and "failed a::café" in shown.stdout
    assert json.loads(iffgate("read", tmp_path / "a", "--format", "json").stdout) == {
        "kind": "tests",
        "format": "junit",
        "cases": 2,
        "passed": 1,
        "failed": 1,
        "skipped": 0,
        "flaky": 0,
        "run_failures": 0,
    }


def test_the_command_exits_1_and_names_an_unreadable_file(tmp_path):
    (tmp_path / "a.xml").write_text("<testsuite>\n<testcase")
    done = iffgate("read", "a.xml", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "iffgate: a.xml is cut off at line 2\n")


def test_the_example_in_the_manual_is_what_the_command_prints(tmp_path):
    (tmp_path / "junit.xml").write_text(junit(["tests.test_cart::test_total"], ["tests.test_cart::test_tax"]))
    printed = iffgate("read", "junit.xml", cwd=tmp_path).stdout
    assert f"$ iffgate read junit.xml\n{printed}```" in (ROOT / "docs" / "reports.md").read_text()
