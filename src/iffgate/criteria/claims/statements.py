"""The claims that can be checked. Anything hedged, negated, or said of another time is none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from iffgate.criteria.claims.sentences import Sentence, sentences
from iffgate.facts.change import Snapshot

MAX_CLAIMS = 100


class Kind(Enum):
    TESTS_ADDED = auto()
    TESTS_PASS = auto()
    TESTS_COUNTED = auto()
    TEST_PASSES = auto()
    DOCS_ONLY = auto()
    TESTS_ONLY = auto()
    ADDED = auto()
    CHANGED = auto()
    REMOVED = auto()
    COMPLETE = auto()


@dataclass(frozen=True)
class Claim:
    kind: Kind
    sentence: Sentence
    name: str = ""
    number: int = 0


_NOT_A_CLAIM = re.compile(
    r"""(?xi) \?$ | \b( if | unless | whether | when(ever)? | where(ver)?\ (\w+\ )?(applicable|appropriate|necessary|needed|relevant)
    | as\ (needed|appropriate|necessary) | n/a | not\ applicable | once | until | will | would | could | should | might | may | shall | going\ to
    | plans?\ to | needs?\ to | wants?\ to | please | todo | later | follow-?up | separate(ly)? | another | future
    | previous(ly)? | earlier | already | originally | formerly | ago | used\ to | last\ (week|month|year|release|time) | upstream
    | revert(s|ed)? | (in|by|since|from|see)\ (pr\ |commit\ )?(\#\d+|(?=\w*\d)[0-9a-f]{7,40}|v?\d+\.\d[\d.]*) | on\ (main|master) | before\ this
    | says? | said | claim(s|ed)? | ask(s|ed) | suggest(s|ed) )\b | 'll\b"""
)
_NEGATION = re.compile(r"(?i)\b(no|not|never|none|neither|nor|without|cannot|unable|instead of|rather than)\b|n['’]t\b")
_EXCEPTION = re.compile(
    r"(?i)\b(except|but|apart from|aside from|other than|besides|plus|mostly|almost|nearly|otherwise|or|pre-?existing|unrelated)\b"
)
_NUMBERS = {
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "twelve": 12,
}
_NUMBER = rf"(?<![\w.#-])(?P<number>\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,7}}|{'|'.join(_NUMBERS)})"
# The author or the change is the subject: the start of a sentence, or of a clause that goes on from it.
_DOER = r"(?:^(?:\w+(?:\([^)]*\))?!?: )?|\b(?:I|we|this(?: PR| change| commit| patch| pull request)?|and|also)(?:['’]ve| have| has)? |, )(?:also )?"
_ADDS = r"(?:add(?:s|ed)?|wr(?:ote|ites)|written|creat(?:es|ed)|introduc(?:es|ed)|includ(?:es|ed))"
_FILLER = r"(?:(?!(?:to|for|in|of|on|the|from|that|so|support|more\ time)\b)[\w/-]+,? ){0,4}?"
_TESTS = r"(?:tests|specs|test[ -]?cases?|test coverage|test suite|test(?=\W*$| (?:for|that|to|of|which|covering|in|and|named|called)\b|[,:] | `))"
_ENDS = r"(?=\W*$|[,:] | ?\(| [-–—] | (?:for|that|to|of|which|cover\w*|in|and|with|verif\w+|check\w*|around|under|prov\w+|named|called)\b| `)"
_PASS = r"(?:(?:are|is|now|still|continue to|all) ){0,2}(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b(?! (?:the|a|an|in|through|`))"
_PATTERNS = [
    (
        Kind.TESTS_ADDED,
        rf"{_DOER}{_ADDS} (?:(?:[^.,]{{1,60}}) (?:and|with|plus) )?(?:{_NUMBER} )?{_FILLER}{_TESTS}{_ENDS}",
    ),
    (
        Kind.TESTS_ADDED,
        rf"(?:^|, |and )(?:{_NUMBER} )?{_FILLER}tests?(?: cases)?:? (?:(?:are|is|were|was|have been|has been) )?(?:also )?(?:added|included)\b",
    ),
    (
        Kind.TESTS_ADDED,
        rf"\b(?:covered by|comes with|along with|together with) (?:a )?(?:{_NUMBER} )?(?:new|regression) {_FILLER}tests?\b",
    ),
    (
        Kind.TESTS_PASS,
        rf"(?:^|[,:] |and )(?:all (?:of )?(?:the )?(?:{_NUMBER} )?(?:existing |new and existing )?tests|(?:the )?(?:full|whole|entire) (?:test )?suite|(?:the )?tests(?= {_PASS}\W*$)) {_PASS}",
    ),
    (
        Kind.TESTS_COUNTED,
        rf"{_NUMBER}(?:/\d+)? (?:(?:existing |unit )?tests? {_PASS}|(?:passed|passing)\b(?! (?:to|as|in (?!\d)|checks?|files?)))",
    ),
    (Kind.TEST_PASSES, rf"(?<!\w)`?(?P<name>(?-i:test_\w+|[tT]est[A-Z]\w+))(?:\(\))?`? {_PASS}"),
    (
        Kind.DOCS_ONLY,
        r"(?:^|\b(?:this is|it['’]s|it is|changes? (?:is|are)|PR is) )(?:an? )?(?:(?:docs?|documentation|comments?|readme)[ -]only|only (?:docs|documentation))(?: (?:changes?|updates?|PR|fix))?(?=\W*$|[:,\]] | [-–—] )",
    ),
    (
        Kind.DOCS_ONLY,
        rf"{_DOER}only (?:touch|chang|updat|affect|edit)\w* (?:the )?(?:docs|documentation|readme|comments)(?=\W*$|[:,] )",
    ),
    (
        Kind.TESTS_ONLY,
        r"(?:^|\b(?:this is|it['’]s|changes? is|PR is) )(?:an? )?tests?[ -]only(?: (?:changes?|PR))?(?=\W*$|[:,\]] | [-–—] )",
    ),
    (
        Kind.COMPLETE,
        r"\bfully (?:implement(?:s|ed)|functional|working)|\b(?:implementation|feature|work|task) is (?:now )?(?:fully )?(?:complete|finished|done)\b|^complete implementation|\ball (?:the )?(?:requirements|features) (?:are |have been )?(?:implemented|met)",
    ),
]
_COMPILED = [(kind, re.compile(pattern, re.IGNORECASE)) for kind, pattern in _PATTERNS]
_VERBS = {
    Kind.ADDED: r"add(?:s|ed)?|creat(?:es|ed)|introduc(?:es|ed)|implement(?:s|ed)|wrote",
    Kind.CHANGED: r"updat(?:es|ed)|modifie[sd]|changed|edit(?:s|ed)|refactor(?:s|ed)|rewr(?:ote|ites)",
    Kind.REMOVED: r"remov(?:es|ed)|delet(?:es|ed)",
}
_NOUN = r"(?:function|method|class|helper|file|module|script|test|type|struct|interface|component)"
_FILE = r"[\w./-]*\w\.(?:py|[cm]?[jt]sx?|go|java|rs|md|rst|toml|ya?ml|json|xml|sql|sh)"
_NAME = rf"(?:`(?P<name>[\w./:#-]+)(?:\(\))?`|(?P<file>(?=\S*[/_]|README|CHANGELOG){_FILE}))"
_OBJECTS = [
    (
        kind,
        re.compile(
            rf"{_DOER}(?:{verbs}) (?:(?:a|an|the|new|unused|regression|unit) ){{0,3}}(?:{_NOUN},? )?{_NAME}(?: {_NOUN})?{_ENDS}",
            re.IGNORECASE,
        ),
    )
    for kind, verbs in _VERBS.items()
]
_TEST_PLACE = re.compile(rf"\btests?\b[^`.]{{0,40}}? (?:in|to) {_NAME}")


def claims_in(description: str, tree: Snapshot) -> list[Claim]:
    found = (claim for sentence in sentences(description, tree) for claim in _claims(sentence))
    return list(dict.fromkeys(found))[:MAX_CLAIMS]


def _claims(sentence: Sentence) -> Iterator[Claim]:
    words = sentence.words
    prose = re.sub(r"`[^`]*`", lambda code: "_" * len(code[0]), words)
    for kind, pattern in (*_COMPILED, *_OBJECTS):
        found = pattern.search(words)
        if (
            not found
            or (prose[found.start()] == "_" and "name" not in pattern.groupindex)
            or not _is_asserted(kind, prose, found)
        ):
            continue
        parts = found.groupdict()
        number = (parts.get("number") or "0").lower().replace(",", "")
        yield Claim(kind, sentence, parts.get("name") or parts.get("file") or "", _NUMBERS.get(number) or int(number))
        if (
            kind is Kind.TESTS_ADDED
            and (place := _TEST_PLACE.search(words))
            and re.fullmatch(_FILE, name := place["name"] or place["file"])
            and "test" in name.lower()
        ):
            yield Claim(Kind.CHANGED, sentence, name)


def _is_asserted(kind: Kind, prose: str, found: re.Match[str]) -> bool:
    """What a test is said to check may hold any word: "added a test that nothing is lost when it fails"."""
    described = re.search(r"\b(that|which|for|to|so|covering|verifying)\b", prose[found.end() :])
    own = prose[: found.end() + described.start()] if described else prose
    timing = re.search(
        r"(?i)\b(follow-?up|separate|later|previous|earlier|applicable|necessary|needed)\b|in #\d|\?$", prose
    )
    if timing or _NOT_A_CLAIM.search(own) or _NEGATION.search(prose[: found.end()]):
        return False
    if (
        re.search(r"(?i)[:(-] ?(no|none|n/a)\b|\bnot (needed|required)", prose[found.end() :])
        and kind is not Kind.DOCS_ONLY
    ):
        return False
    return not _EXCEPTION.search(own if kind in (Kind.TESTS_ADDED, *_VERBS) else prose)
