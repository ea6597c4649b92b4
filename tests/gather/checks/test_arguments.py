import shlex

import pytest

from iffgate.gather.checks.arguments import parse_arguments
from iffgate.gather.checks.programs import tools_started


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("jest --bail 1 src", "--bail 1 | src"),
        ("jest --bail src", "--bail | src"),
        ("jest --reporters default summary --ci", "--reporters default summary | --ci"),
        ("tsc --pretty false -p app", "--pretty false | -p app"),
        ("vitest run --mode dev cart", "--mode dev | cart"),
        ("node --test --test-concurrency 1 a.js", "--test-concurrency 1 | a.js"),
        ("pytest -xq -vkslow tests", "-x | -q | -v | -kslow | tests"),
        ("pytest -rxs --maxfail=2 -p no:cov", "-rxs | --maxfail=2 | -p no:cov"),
        ("go test -C api -failfast --run Cart ./...", "-C api | -failfast | --run Cart | ./..."),
        ("cargo +nightly test -p cart -- --skip slow", "-p cart | -- | --skip slow"),
    ],
)
def test_each_flag_keeps_its_values(command, arguments):
    [tool, *_], words = tools_started(shlex.split(command))
    assert " | ".join(" ".join(argument.words) for argument in parse_arguments(tool, words)) == arguments


@pytest.mark.parametrize("words", [["-k", "slow"], ["-kslow"], ["-k=slow"], ["-xkslow"]])
def test_a_value_is_the_same_however_it_is_written(words):
    [pytest_tool], _ = tools_started(["pytest"])
    argument = parse_arguments(pytest_tool, words)[-1]
    assert (argument.flag, argument.values, argument.option.name) == ("-k", ("slow",), "keyword")
