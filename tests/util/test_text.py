import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate.util.text import decode, split_words, words_in


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("failOnError", "fail on error"),
        ("FAIL_ON_ERROR", "fail on error"),
        ("--fail-on.error", "fail on error"),
        ("parseHTTPHeader", "parse http header"),
        ("ignoreURLs", "ignore urls"),
        ("isWin32", "is win32"),
        ("runE2ETests E2e e2e", "run e2e tests e2e e2e"),
        ("test_retries_3_times", "test retries 3 times"),
        ("✅ 运行pytest", "运行 pytest"),
        ("__", ""),
    ],
)
def test_a_name_is_split_into_its_words(name, words):
    assert split_words(name) == words.split()


@given(st.text(st.sampled_from("aZ9_$- .\n\x1f\xa0é→\ud800") | st.characters()))
def test_the_words_of_a_text_are_those_that_a_pattern_finds(text):
    assert words_in(text) == re.findall(r"\w+", text)
    assert words_in(text, also="$-") == re.findall(r"[\w$-]+", text)


def test_stray_bytes_among_utf_8_are_read_as_windows_1252():
    assert decode("é😀".encode() + b" \x80\xe9\x81") == "é😀 €é\ufffd"
