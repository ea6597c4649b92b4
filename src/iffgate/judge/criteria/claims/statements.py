"""Finds the claims in a description. What is hedged, denied, said of another time or taken back is no claim."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from iffgate.core.facts.change import Snapshot
from iffgate.judge.criteria.claims.sentences import Scope, Sentence, sentences
from iffgate.judge.criteria.claims.wordings import NUMBER_WORDS, ClaimKind, wordings_for
from iffgate.util.records import record

MAX_CLAIMS = 100

# "Docs only" may be true of one part, and says nothing of the rest.
_KINDS_BY_SCOPE = {
    Scope.WHOLE: set(ClaimKind),
    Scope.PART: set(ClaimKind) - {ClaimKind.DOCS_ONLY, ClaimKind.TESTS_ONLY, ClaimKind.COMPLETE},
    Scope.COMMIT: {ClaimKind.TESTS_ADDED},
}
_HEDGE = re.compile(
    r"""(?xi) 'll\b | \b(
      if | unless | whether | when(ever)? | n/a | once | until | will | would | could | should | might | may | shall
    | (going|plans?|needs?|wants?)\ to | please | todo | another | future
    | already | originally | formerly | ago | used\ to | last\ (week|month|year|release|time) | upstream | revert(s|ed)?
    | (in|by|since|from|see)\ (pr\ |commit\ )?(\#\d+|(?=\w*\d)[0-9a-f]{7,40}) | on\ (main|master) | before
    | make\ sure | ^run | distribution | sdist | wheel
    | says? | said | claim(s|ed)? | ask(s|ed) | suggest(s|ed) )\b"""
)
# These undo a claim wherever they stand in its sentence.
_PROVISO = re.compile(
    r"(?i)\b(follow-?up|separate(ly)?|later|previous(ly)?|earlier|applicable|appropriate|relevant|necessary|needed)\b"
    r"|in #\d|\?$"
)
_NEGATION = re.compile(r"(?i)\b(no|not|never|none|neither|nor|without|cannot|unable|instead of|rather than)\b|n['’]t\b")
_EXCEPTION = re.compile(
    r"(?i)\b(except|but|(apart|aside) from|other than|besides|mostly|almost|nearly|otherwise|or|pre-?existing)\b"
)
_TAKES_BACK = re.compile(r"(?i)\b(remov|delet|drop|revert|undo|undid|back(ed)? out|took out|renam|replac|mov)\w*\b")
_REMOVES_TESTS = re.compile(
    r"""(?xi) \b(remov|delet|drop|revert|backed\ out|took\ out)\w*
        \ ((the|these|those|that|my|new|added|flaky|failing|\w+ion|unit)\ ){0,3}
        ((tests?|specs?)(\ (files?|suites?|cases?))? (?=\W*$|[,:]|\ (as|again|since|because|for\ now|added|I|per)\b)
        | `?\S*(test|spec)\S*\.\w+)
    | \b(the|these|new)\ (tests?|specs?)\ (\w+\ ){0,3}(removed|deleted|dropped|reverted)\b"""
)


class Verb(Enum):
    ADDS = auto()
    REMOVES = auto()
    CHANGES = auto()


@record
class Claim:
    kind: ClaimKind
    sentence: Sentence
    verb: Verb = Verb.CHANGES
    name: str = ""
    """The test, symbol or file that it is about."""
    place: str = ""
    """The file in which that is said to have happened."""
    number: int = 0
    loose: bool = False
    """The words could mean something else."""


def claims_in(description: str, tree: Snapshot) -> list[Claim]:
    said = list(sentences(description, tree))
    found = list(islice(((at, claim) for at, sentence in enumerate(said) for claim in _claims(sentence)), MAX_CLAIMS))
    taken_back = {claim for at, claim in found if _is_taken_back(claim, said[at + 1 :])}
    # What was added and then removed again shows nowhere in the diff, so its removal is no claim either.
    names = {claim.name for claim in taken_back if claim.name}
    return list(dict.fromkeys(claim for _, claim in found if claim not in taken_back and claim.name not in names))


def _claims(sentence: Sentence) -> Iterator[Claim]:
    """At most one claim of each kind."""
    words = sentence.words
    without_code = re.sub(r"`[^`]*`", lambda code: "_" * len(code[0]), words)
    for kind, wordings in wordings_for(words).items():
        if kind not in _KINDS_BY_SCOPE[sentence.scope]:
            continue
        for wording in wordings:
            # Words inside code are not the author's own, unless a name is what is sought.
            seeks_name = "name" in wording.groupindex or "place" in wording.groupindex
            found = wording.search(words if seeks_name else without_code)
            if found and _is_asserted(kind, without_code, found.end()):
                yield _claim(kind, sentence, found)
                break


def _claim(kind: ClaimKind, sentence: Sentence, found: re.Match[str]) -> Claim:
    parts = {group: text for group, text in found.groupdict().items() if text}
    number = parts.get("number", "0").lower().replace(",", "")
    if "topic" in parts and re.fullmatch(r"[2-5][0-2]\d", number):
        number = "0"  # "401 refresh tests" are about an HTTP status.
    verb = Verb.ADDS if "adds" in parts else Verb.REMOVES if "removes" in parts else Verb.CHANGES
    is_loose = "vague" in found.re.groupindex or "topic" in parts or sentence.ticked or sentence.scope is Scope.COMMIT
    if kind in (ClaimKind.DOCS_ONLY, ClaimKind.TESTS_ONLY) and not sentence.leads:
        is_loose = is_loose or not re.search(r"\bPR\b|pull request", found[0])  # "Adds a hook. It is test-only."
    return Claim(
        kind,
        sentence,
        verb,
        name=parts.get("name", parts.get("file", "")).removeprefix("./"),
        place="" if sentence.scope is Scope.COMMIT else parts.get("place", "").removeprefix("./"),
        number=0 if sentence.scope is Scope.COMMIT else NUMBER_WORDS.get(number) or int(number),
        loose=is_loose,
    )


def _is_taken_back(claim: Claim, later: Sequence[Sentence]) -> bool:
    """Whether a later sentence says that the tests, or what the claim names, were removed again."""
    undoing = (sentence.words for sentence in later if _TAKES_BACK.search(sentence.words))
    if claim.kind is ClaimKind.TESTS_ADDED and claim.sentence.scope is Scope.COMMIT:
        return any(re.search(r"(?i)test|spec|revert", words) for words in undoing)
    if claim.kind is ClaimKind.TESTS_ADDED:
        return any(_REMOVES_TESTS.search(words) and not _NEGATION.search(words[:20]) for words in undoing)
    name = (claim.name or claim.place).rpartition("/")[2]
    return bool(name) and any(name in words for words in undoing)


def _is_asserted(kind: ClaimKind, prose: str, end: int) -> bool:
    """Whether the claim that ends at `end` is made outright, with no hedge, denial or exception."""
    # What a test is said to check may hold any word: "added a test that nothing is lost when it fails".
    described = re.search(r"\b(that|which|for|to|so|\w{3,}ing)\b", prose[end:])
    own = prose[: end + described.start()] if described else prose
    if _PROVISO.search(prose) or _HEDGE.search(own) or _NEGATION.search(prose[:end]):
        return False
    answered_no = re.match(r"(?i)\W*(no|none|not required)\W*$", prose[end:])
    return not answered_no and not _EXCEPTION.search(own if kind in (ClaimKind.TESTS_ADDED, ClaimKind.NAMED) else prose)
