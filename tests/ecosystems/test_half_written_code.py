"""Code that is cut off or has a hole must never crash a language's rules: the grammar then gives odd trees."""

import random

import pytest

from iffgate.core.ecosystems import is_readable
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.gather.code.bodies import BodyReader
from iffgate.gather.code.pairs import parse_pair
from iffgate.measure.cases import read_set
from tests.support.tools import ROOT


@pytest.mark.parametrize("language", ["ruby", "csharp"])
def test_a_file_with_a_piece_cut_out_is_still_read(language):
    files = {(path, text) for case in read_set(ROOT / "cases" / language) for path, text in case.after.items()}
    chance, broken = random.Random(1), 0
    for path, text in chance.choices(sorted(each for each in files if is_readable(each[0])), k=150):
        start = chance.randrange(len(text))
        cut = text[:start] + text[start + chance.choice((1, 3, 10, 40, len(text))) :]
        side = parse_pair(ChangedFile(None, path, Role.TEST, Role.TEST, new=cut.encode())).new
        assert side.document.root.key
        assert all(BodyReader([side]).read(found, side).path == path for found in side.tests)
        broken += bool(side.document.broken_lines)
    assert broken > 30
