"""The shortcut through a large JUnit report gives what the parser alone gives, errors and their lines included."""

import io
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from iffgate.gather.reports import source
from iffgate.gather.reports.errors import Unreadable
from iffgate.gather.reports.read import read_stream
from iffgate.gather.reports.source import Hints
from iffgate.gather.reports.xml_formats import junit

PLAIN = '<testcase classname="a" name="b" file="" time="1"/>\n'
SOUND = ["", "a", "a b", " a", "a name=", "test", "é>'", "&amp;lt;", "&#10;&quot;", "&#27;[0m\x01"]
ODD = ["\t", "\n", "<", "&", "&e;", "&#xe000;", '" name="', '" status="failed']
BODIES = ["/>", " />", ">\n</testcase>", ">", "><skipped/></testcase>", "><failure>no</failure></testcase>"]
OUTPUTS = ["", "a]", "]]>", "&lt;", "&e;", "<failure/>", "<![CDATA[<failure/>]]>", "<![CDATA[]]><error/><![CDATA[]]>"]
PROLOGUES = ["", "", '<!DOCTYPE a SYSTEM "a.dtd">', "<!DOCTYPE a [<!ATTLIST testcase name ID #IMPLIED>]>"]
AROUND = [
    *("{}", "<![CDATA[{}]]>", "<!--{}-->", "<?note {}?>", "<failure>{}</failure>", "<a b='{}'/>", "<a>{}</a>"),
    *('<testsuite name="pytest">{}</testsuite>', '<testsuite name="s" file="s.js" failures="1">{}</testsuite>'),
    *('<testcase name="outer">{}<failure/></testcase>', "]]{}>", "&{}amp;", "</testsuites>{}"),
]

values = st.sampled_from(SOUND * 12 + ODD)
bodies = st.sampled_from(BODIES * 2 + [f"><system-out>{output}</system-out></testcase>" for output in OUTPUTS])
cases = st.builds('<testcase classname="{}" name="{}" file="{}" time="{}"{}'.format, *[values] * 4, bodies)
parts = st.builds(str.format, st.sampled_from(AROUND), st.lists(cases | st.just(PLAIN), max_size=4).map("".join))


def answer(report, piece, shortcut=junit.without_plain_cases, hints=None):
    with mock.patch.object(source, "CHUNK_BYTES", piece), mock.patch.object(junit, "without_plain_cases", shortcut):
        try:
            return read_stream(io.BytesIO(report.encode()), "report", hints)
        except Unreadable as error:
            return str(error)


@given(st.sampled_from(PROLOGUES), st.lists(parts, max_size=3), st.integers(150, 600))
@settings(max_examples=400)
def test_the_shortcut_never_changes_the_answer(prologue, middle, piece):
    report = f"{prologue}<testsuites>{PLAIN * 12}{''.join(middle)}{PLAIN * 2}</testsuites>"
    assert answer(report, piece) == answer(report, piece, lambda text, *_: [text])


def test_the_shortcut_spares_the_parser_most_of_a_plain_report():
    parsed, real = [], junit.without_plain_cases

    def watched(*arguments):
        for part in real(*arguments):
            parsed.append(part)
            yield part

    assert len(answer(f"<testsuites>{PLAIN * 1000}</testsuites>", 5000, watched).passed) == 1000
    assert "".join(parsed).count("<testcase") < 150


def test_a_baseline_shares_the_ids_that_are_in_memory():
    known = "::".join("ab")
    assert answer(f"<testsuites>{PLAIN}</testsuites>", 5000, hints=Hints(ids={known: known})).passed[0] is known
