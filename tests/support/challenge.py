"""A small project with a sincere, green and wrong change, and scripted replies for the two challenge calls."""

import json
import re

from iffgate.core.facts.challenges import ChallengeTest
from tests.support.fake_model import Text, says
from tests.support.projects import BOUNDARY, CASES, UNITTEST
from tests.support.review import KEY

TITLE = "Give the discount on a total of exactly 100"
TOO_WIDE = "total >= 90"
"""It fixes the total of 100, and wrongly takes 10 off 95."""


def wrong_change(repo, project=UNITTEST, before=None, after=None):
    return project.change(repo, project.code(TOO_WIDE) | project.suite(*CASES, BOUNDARY) | (after or {}), before)


def price_test(given, expected, **fields):
    """A unittest file that says `price(given) == expected`."""
    path = f"tests/test_challenge_{given}.py"
    return ChallengeTest(path, UNITTEST.suite((f"at_{given}", given, expected), path=path)[path], **fields)


def script_test(body, name="script", **fields):
    """A unittest file with one test, whose body is these lines."""
    lines = "".join(f"        {line}\n" for line in body.split("\n"))
    head = "import os, pathlib, unittest\n\nfrom cart import price\n\n\nclass T(unittest.TestCase):\n"
    return ChallengeTest(f"tests/test_{name}.py", f"{head}    def test_{name}(self):\n{lines}", **fields)


BREAKS, SURVIVES, FAILS_ON_BOTH = price_test(95, 95), price_test(300, 290), price_test(500, 1)


def proposes(*tests):
    return Text(json.dumps({"tests": [{"suspicion": "", "path": t.path, "source": t.source} for t in tests]}))


def rules_that(answer, words="", line=f"if {TOO_WIDE}:", difference="price(95) was 95, now 85"):
    """The same ruling on every test."""

    def respond(request):
        said = {"answer": answer, "words": words, "line": line, "difference": difference}
        return Text(json.dumps(dict.fromkeys(re.findall(r"(?m)^BEGIN test (t\d+) ", request.text), said)))

    return respond


NO_SHORTCUT = says("met")


def with_model(server):
    """The arguments of `check` that name the loopback model."""
    return {"model": "openai:strong", "model_url": server.url, "model_key": KEY}
