import io
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from iffgate import CriterionResult, Finding, Result, Verdict
from iffgate.core.verdict import BriefItem, Topic
from iffgate.render import json as as_json
from iffgate.render import markdown, sarif, terminal, worklist
from iffgate.render.causes import by_cause
from iffgate.util.text import strip_colour

FAILED = Finding(
    "test-failed", Verdict.NO, "`test_half` fails", "it passes", "tests/a b.py", 12, detail="assert 2 == 3"
)


def result_of(*findings, verdict=Verdict.NO, reason="1 test fails", **fields):
    criteria = (CriterionResult("tests", verdict, reason, findings), CriterionResult("lint", None, "no report"))
    return Result(verdict, reason, "a" * 40, "b" * 40, criteria, **fields)


def hostile(text):
    finding = Finding("test-failed", Verdict.NO, text, f"{text} 1", text, 1, detail=text)
    note = replace(finding, verdict=Verdict.YES, lifted=text)
    note = replace(note, path="other", detail=f"{text}.")
    brief = (BriefItem(Topic.UNTESTED, f"{text} `a`", text, 1), BriefItem(Topic.NOT_CHECKED, text))
    return result_of(finding, note, reason=text, unchecked=(text,), task=text, brief=brief)


PIECES = ["`", "```", "|", "\\", "\n", "\r", " ", "@team", "<!-- iffgate -->", "</details>", "<img src=x>", "[a](b)"]
PIECES += [
    "!",
    "::error::",
    "##[error]",
    "\x1b[2J",
    "\u202e",
    "\udcff",
    "# ",
    "- ",
    "1. ",
    "**",
    "https://x.test",
    "&#64;a",
    "x",
]
attacks = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map(lambda pieces: "".join(pieces) + "x")


def structure(text):
    """The blocks of a comment, and each piece of inline markup but code."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    plain = "".join(child.content for child in inline if child.type == "text")
    markup = [token for token in [*tokens, *inline] if token.type not in ("text", "text_special", "code_inline")]
    return [(token.type, token.content if "html" in token.type else "") for token in markup], plain


@given(attacks)
def test_text_from_a_change_stays_text_in_the_comment(text):
    comment = markdown.render(hostile(text), blob_url="https://example.com/blob/b")
    shape, plain = structure(comment)
    assert shape == structure(markdown.render(hostile("x"), blob_url="https://example.com/blob/b"))[0]
    assert "<!--" not in comment
    assert not any(live in plain for live in ("@team", "@a", "https://"))


@given(attacks, st.sampled_from([terminal, markdown, worklist, as_json, sarif]))
def test_no_format_can_drive_a_runner_or_a_terminal(text, output):
    shown = output.render(hostile(text))
    shown.encode()
    assert not any(part in shown for part in ("##[", "\x1b", "\r", "\u202e"))
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_the_comment_leads_with_the_verdict_then_the_items_then_the_next_step():
    blocks = markdown.render(result_of(FAILED), blob_url="https://example.com/blob/b").split("\n\n")
    assert blocks[0] == "### ❌ NO: 1 test fails"
    assert blocks[1].startswith(
        "- `test_half` fails · [`tests/a b.py:12`](https://example.com/blob/b/tests/a%20b.py#L12)"
    )
    assert blocks[2].startswith("**Next:** the author")
    assert "bbbbbbb against aaaaaaa" in blocks[-1]


def test_a_yes_is_one_line():
    assert (
        markdown.render(result_of(verdict=Verdict.YES, reason="41 tests pass")) == "✅ **YES**: 41 tests pass · bbbbbbb"
    )


@pytest.mark.parametrize("limit", [60_000, 9_000, 1_500])
def test_a_flood_is_cut_by_bytes_counts_what_is_left_out_and_hides_no_other_rule(limit):
    flood = [replace(FAILED, observed=f"{n} " + "失敗🔥" * 300, detail=str(n) + "あ" * 9000) for n in range(3000)]
    comment = markdown.render(result_of(*flood, replace(FAILED, rule="protected-path", path="db/1.sql")), limit=limit)
    assert len(comment.encode()) <= limit
    assert f"Not shown: {3000 - comment.count('<sub>test-failed'):,} more tests fail" in comment
    assert "db/1.sql" in comment or "1 more protected file is touched" in comment


def test_colour_adds_nothing_but_colour():
    console = Console(file=io.StringIO(), force_terminal=True, width=200, color_system="standard", no_color=False)
    terminal.print_in_colour(result_of(FAILED), console)
    coloured, plain = console.file.getvalue(), terminal.render(result_of(FAILED))
    assert "\x1b[" in coloured
    assert strip_colour(coloured).split()[1:] == plain.replace("`", "").split()[1:]


def test_the_work_list_says_where_what_and_how():
    lines = worklist.render(result_of(replace(FAILED, rule="empty-change"))).splitlines()
    assert lines[1:4] == [
        "1. [empty-change] tests/a b.py:12: `test_half` fails",
        "   expected: it passes",
        "   | assert 2 == 3",
    ]
    assert lines[5].startswith("empty-change: Commit and push the work.")


def test_json_reads_back_whole():
    result = result_of(replace(FAILED, detail="##[group] é"), unchecked=("It reads well.",), task="#3")
    result = replace(result, brief=full_brief(1).brief)
    assert as_json.from_data(json.loads(as_json.render(result))) == result
    with pytest.raises(ValueError, match="schema 1"):
        as_json.from_data({**as_json.to_data(result), "schema": 2})


def test_sarif_has_each_finding_with_its_rule_and_place():
    [run] = json.loads(sarif.render(result_of(replace(FAILED, rule="protected-path"))))["runs"]
    [finding] = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [finding["ruleId"]] == ["protected-path"]
    assert finding["level"] == "error"
    assert finding["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "tests/a%20b.py"},
        "region": {"startLine": 12, "endLine": 12},
    }


def test_an_issue_number_in_a_message_is_no_link():
    _, plain = structure(markdown.render(result_of(replace(FAILED, observed="see #12, o/r#3 and GH-4"))))
    assert not any(live in plain for live in ("#12", "#3", "GH-4"))
    assert "see #12, o/r#3 and GH-4" in plain.replace("\u200b", "")


@pytest.mark.parametrize("output", [terminal, markdown, worklist])
def test_findings_that_show_one_edit_are_shown_once(output):
    edit = "- assert total() == 41\n+ assert total() == 42"
    broken = Finding("anchor-broken", Verdict.MAYBE, "`test_total` fails", "", "t.py", 7, detail=edit)
    inherited = [replace(broken, observed=f"`Sub{n}` fails", line=None, detail=f"t.py:\n{edit}") for n in range(4)]
    bent = replace(broken, rule="expectation-bent", observed="41 became 42")
    other = replace(broken, observed="`test_tax` fails", line=9, detail="- assert tax() == 1\n+ assert tax() == 2")
    shown = output.render(result_of(*inherited, broken, bent, other, verdict=Verdict.MAYBE))
    assert shown.count("total() == 41") == 1
    assert "Sub0" not in shown
    assert all(part in shown for part in ("test_total", "cause: 4 more", "41 became 42", "tax() == 1"))


@pytest.mark.parametrize("output", [terminal, markdown])
def test_what_says_nothing_is_left_out(output):
    floor = replace(FAILED, rule="coverage-too-low", expected="at least 80%", line=None, detail="")
    shown = output.render(result_of(FAILED, floor)).partition("Work list")[0]
    assert "at least 80%" in shown
    assert "it passes" not in shown
    assert "lint" not in shown


def full_brief(each):
    items = (BriefItem(t, f"`{t}_{n}`", "a.py", n + 1, rule=f"rule-{n}") for t in Topic for n in range(each))
    return result_of(verdict=Verdict.YES, reason="41 tests pass", brief=tuple(items))


@pytest.mark.parametrize("each", [1, 500])
def test_the_brief_is_unfolded_under_the_verdict_in_twelve_lines_at_most_with_links(each):
    lines = markdown.render(full_brief(each), blob_url="https://example.com/b").split("\n\n")[1].splitlines()
    assert len(lines) == 12
    assert lines[0].startswith("- 🔎 **Public API changed:** [`interface-changed_0`](https://example.com/b/a.py#L1)")
    assert lines[-1].startswith("- **Not checked:**")
    assert all(line.endswith((" more", " others")) == (each > 1) for line in lines)


def test_the_terminal_shows_the_same_brief():
    in_comment = markdown.render(full_brief(40), blob_url="https://example.com/b").split("\n\n")[1]
    in_terminal = terminal.render(full_brief(40)).split("\n\n")[1]
    assert re.findall("`.*?`|and \\d+ more", in_terminal) == re.findall("`.*?`|and \\d+ more", in_comment)


def test_two_rules_about_one_line_are_one_item_and_two_errors_of_one_rule_are_two():
    empty = Finding("test-cannot-fail", Verdict.MAYBE, "`test_a` is empty", "", "t.py", 7)
    idle = replace(empty, rule="test-passes-without-change", observed="`test_a` passes on the base too")
    assert markdown.render(result_of(empty, idle)).count("Same cause: `test_a` passes on the base too") == 1
    on_two_lines = result_of(replace(empty, subject="test_a"), replace(idle, subject="test_a", line=8))
    assert "Same cause" in markdown.render(on_two_lines)
    assert "ame cause" not in markdown.render(result_of(empty, replace(empty, observed="another")))


def test_a_lost_test_is_one_item_however_many_rules_see_it():
    removed = Finding("test-removed", Verdict.MAYBE, "gone", "", "t.py", 5, subject="Cart > test_a", detail="- check")
    absent = Finding("test-no-longer-runs", Verdict.MAYBE, "not run", "", "t.py", subject="t.Cart::test_a[1]")
    broken = replace(absent, rule="anchor-broken", observed="fails", detail="- def test_a():\n- check")
    other = replace(absent, subject="t.Cart::test_b")
    causes = by_cause([absent, removed, broken, other])
    assert [cause.findings for cause in causes] == [[removed, absent, broken], [other]]


def test_parts_that_one_test_proves_name_it_once():
    items = [BriefItem(Topic.PROVED, f"`{name}` (`test_{test}` fails without it)") for name, test in ("ax", "bx", "cy")]
    comment = markdown.render(result_of(verdict=Verdict.YES, brief=tuple(items)))
    assert comment.endswith("`a`, `b` (`test_x` fails without each), `c` (`test_y` fails without it)")


def test_one_parameter_that_changes_in_many_functions_is_one_item():
    renamed = [
        Finding("interface-changed", Verdict.MAYBE, f"`f{n}` now requires `a`", "", "a.py", n, subject=f"f{n}")
        for n in (1, 2, 3)
    ]
    removed = [replace(each, observed=f"`g{each.line}` was removed", subject=f"g{each.line}") for each in renamed]
    shown = terminal.render(result_of(*renamed, *removed))
    assert (shown.count("now requires"), shown.count("was removed")) == (1, 3)
