"""Reads the tests of one file, with no repository around it."""

from iffgate.core.facts.change import ChangedFile, Role
from iffgate.gather.code.bodies import BodyReader
from iffgate.gather.code.pairs import parse_pair


def read_tests(path, text):
    side = parse_pair(ChangedFile(None, path, Role.TEST, Role.TEST, new=text.encode())).new
    assert not side.document.broken_lines
    return [BodyReader([side]).read(found, side) for found in side.tests]


def meanings(test):
    """Each check as "RELATION subject expected", followed by whatever else it says."""
    return [
        " ".join(
            str(part)
            for part in (
                check.relation.name,
                check.subject.key,
                check.expected.key,
                check.qualifier,
                check.tolerance,
                check.inert and check.inert.name,
            )
            if part
        )
        for check in test.body.checks
    ]
