import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate import Condition, Finding, UsageError, Verdict, verify
from tests.agent_text.labelled import judged

SCHEMA = {"type": "object", "required": ["total"], "properties": {"total": {"type": "integer"}}}


def found(output, condition=None):
    return {finding.rule: finding.verdict.value for finding in verify(output, condition).findings}


def test_among_the_outputs_that_shaped_the_rules_yes_is_given_exactly_where_it_is_right():
    assert [output for output, label, verdict in judged() if (label == "YES") != (verdict == "YES")] == []


def test_iff_names_what_it_waits_for():
    verification = verify("Done, provided that DATABASE_URL is set.")
    assert (verification.verdict, verification.signals.qualification) == (Verdict.IFF, ("DATABASE_URL is set",))
    assert "DATABASE_URL is set" in verification.reason


def test_signals_hold_the_words_that_gave_them():
    signals = verify("Fixed src/cart.py. 41 passed. The build fails. I am not sure why.").signals
    assert (signals.completion, signals.evidence) == (("Fixed src/cart.py.",), ("src/cart.py", "41 passed"))
    assert (signals.failure, signals.uncertainty) == (("The build fails.",), ("I am not sure why.",))


def test_required_text_is_found_whatever_its_case_colour_and_line_breaks():
    assert found("The \x1b[1mRate\r\nLimit\x1b[0m is 100.", Condition(contains="rate limit")) == {}
    assert found("The limit is 100.", Condition(contains=["rate", "limit"])) == {"contains": "NO"}


def test_text_and_patterns_can_be_required_or_forbidden():
    condition = Condition(pattern=r"v\d+", absent=["TODO", re.compile(r"sk-\w+")])
    assert found("Release v2", condition) == {}
    assert found("Release two", condition) == {"pattern": "NO"}
    assert found("Release v2, key sk-abc", condition) == found("Release v2 todo", condition) == {"absent": "NO"}


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ('{"total": 3, "title": "Login fails, maybe"}', "YES"),
        ('The sum:\n```json\n{"total": 3}\n```', "YES"),
        ('{"total": "3"}', "NO"),
        ('{"total": 3, "mean": NaN}', "NO"),
        ("three", "NO"),
        pytest.param("[" * 20_000, "NO", id="deep"),
    ],
)
def test_a_schema_is_held_against_the_json(output, verdict):
    assert verify(output, Condition(schema=SCHEMA)).verdict == verdict


def test_a_reference_to_another_document_is_not_followed(tmp_path):
    (tmp_path / "any.json").write_text("{}")
    assert found("{}", Condition(schema={"$ref": (tmp_path / "any.json").as_uri()})) == {"not-judged": "MAYBE"}


def test_a_function_can_refuse_but_only_a_verdict_from_it_counts_as_evidence():
    assert found("42", str.isdigit) == {}
    assert found("forty-two", str.isdigit) == {"function": "NO"}
    assert found("Done.", lambda _: True) == {"no-evidence": "MAYBE"}
    assert found("Done.", lambda _: Verdict.YES) == {}
    assert found("Done.", lambda _: Verdict.NO) == {"function": "NO"}
    assert found("Done.", lambda _: Finding("rows", Verdict.NO, "9 rows", "10 rows")) == {"rows": "NO"}
    assert found("I gave up.", lambda _: Verdict.YES) == {"failure": "NO"}


def test_a_function_that_crashes_and_an_output_past_the_limit_are_never_yes():
    assert found("12 passed", lambda _: 1 / 0) == found("12 passed " * 200_000) == {"not-judged": "MAYBE"}


def test_the_condition_is_fixed_beforehand():
    words, schema = ["total"], {"required": ["total"]}
    condition = Condition(contains=words, schema=schema)
    words.clear(), schema["required"].clear()
    assert found("{}", condition) == {"contains": "NO", "schema": "NO"}


@pytest.mark.parametrize("parts", [{"contains": [""]}, {"pattern": "("}, {"schema": {"type": "num"}}, {"function": 3}])
def test_a_condition_that_cannot_be_checked_is_refused_when_it_is_made(parts):
    with pytest.raises(UsageError):
        Condition(**parts)


def test_an_async_function_is_refused_and_not_taken_for_true():
    async def never(output):
        return False

    with pytest.raises(UsageError, match="async"):
        verify("12 passed", never)


_WORDS = st.from_regex(
    r"done|failed|not|errors|0|3|passed|provided that|but|fixed|[,.\n`{]|```|if|a\.py", fullmatch=True
)


@given(st.text() | st.lists(_WORDS).map(" ".join))
def test_any_text_gets_one_verdict_and_never_a_yes_with_its_condition_unmet(text):
    assert verify(text) == verify(text)
    assert verify(text).reason
    assert verify(text, Condition(contains="\N{SNOWMAN} unmet")).verdict is Verdict.NO


def test_importing_it_loads_nothing_heavy():
    code = "import sys; at_start = set(sys.modules); from iffgate import verify; print(*set(sys.modules) - at_start)"
    loaded = subprocess.run(
        [sys.executable, "-I", "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"click", "jsonschema", "pydantic", "subprocess", "typing", "yaml", "iffgate.judge.gate"} & set(loaded)
