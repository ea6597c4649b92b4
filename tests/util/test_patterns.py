import re

import pytest

from iffgate.util.patterns import Pattern


def test_it_answers_as_the_compiled_pattern_does():
    word = Pattern("skip", re.IGNORECASE)
    found = [[bool(ask(text)) for ask in (word.search, word.match, word.fullmatch)] for text in ("xSKIP", "skips")]
    assert found == [[True, False, False], [True, True, False]]


def test_it_is_compiled_only_when_it_is_used():
    broken = Pattern("(")
    with pytest.raises(re.error):
        broken.search("")
