"""The claims that can be checked. Anything hedged, negated, or said of another time is none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from iffgate.core.facts.change import Snapshot
from iffgate.judge.criteria.claims.sentences import Sentence, sentences

MAX_CLAIMS = 100


class Kind(Enum):
    TESTS_ADDED = auto()
    TESTS_PASS = auto()
    TESTS_COUNTED = auto()
    TEST_PASSES = auto()
    DOCS_ONLY = auto()
    TESTS_ONLY = auto()
    NAMED = auto()
    """A file or a symbol is said to be added, changed or removed."""
    COMPLETE = auto()


@dataclass(frozen=True)
class Claim:
    kind: Kind
    sentence: Sentence
    name: str = ""
    number: int = 0
    loose: bool = False
    """The words could mean something else."""


_SIEVE = re.compile(r"(?i)test|spec|suite|pass|only|complete|fully|finished|done|implemented|met\b|`|\w\.\w")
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
_NUMBERS = {word: at for at, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2)}
_NUMBER = rf"(?<![\w.\#-]) (?P<number> \d{{1,3}}(?:,\d{{3}}){{1,2}} | \d{{1,7}} | {'|'.join(_NUMBERS)} )"
# The author or the change is the subject: at the start of a sentence, or of a clause that goes on from it.
_DOER = r"""(?: ^(?:\w+(?:\([^)]*\))?!?:\ )? | ,\s
    | \b(?:I|we|this(?:\ (?:PR|change|commit|patch|pull\ request))?|and|also)(?:['’]ve|\ have|\ has)?\s ) (?:also\ )?"""
_ADDS = r"(?: add(?:s|ed)? | wr(?:ote|ites) | written | (?:creat|introduc|includ)(?:es|ed) )"
# A closed list, since "a null test" and "an A/B test" are no tests of this kind.
_ADJECTIVES = r"""(?: (?: an? | one | the | some | more | several | few | new | missing | extra | additional | further
    | unit | integration | regression | e2e | end-to-end | functional | smoke | snapshot | property-based | table-driven
    | parametri[sz]ed | parameteri[sz]ed | automated | failing | edge[- ]case | comprehensive | thorough | extensive
    | full | basic | proper | focused | targeted | dedicated | corresponding | matching | pytest | jest | junit
    | and ),?\ ){0,5}"""
_TESTS = r"(?: tests? | test[ -]?cases? | test\ coverage | test\ suite )"
# The noun ends here: "a test for", not "a test helper".
_END = r"""(?= \W*$ | [,:]\s | \ ?\( | \ [-–—`]
    | \ (?:for|that|to|of|which|in|and|as|first|with|around|under|named|called
        |(?:cover|verif|check|prov|ensur)\w*)\b )"""
_PASS = r"""(?:(?:are|is|now|still|continue\ to|all)\ ){0,2} (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b
    (?!\ (?:the|a|an|through|`))"""
_THIS_IS = r"(?: ^ | \b(?:this\ is|it['’]s|it\ is|changes?\ (?:is|are)|PR\ is)\ ) (?:an?\ )?"
_ALONE = r"(?:\ (?:changes?|updates?|PR|fix))? (?= \W*$ | [:,\]]\s | \ [-–—]\ )"
_PATTERNS: dict[Kind, tuple[str, ...]] = {
    Kind.TESTS_ADDED: (
        rf"{_DOER} {_ADDS}\ (?:[^.,]{{1,60}}\ (?:and|with|plus)\ )? (?:{_NUMBER}\ )? {_ADJECTIVES} {_TESTS} {_END}",
        rf"{_DOER} add(?:s|ed)?\ (?:{_NUMBER}\ )? {_ADJECTIVES} (?P<topic>[\w-]+)\ tests {_END}",
        r"^(?:the\ )?new\ (?:unit\ )?tests\ (?:cover|verify|check)\b",
        rf"""(?:^|,\ |and\ ) (?:{_NUMBER}\ )? {_ADJECTIVES} tests?(?:\ cases)?:?
            \ (?:(?:are|is|were|was|ha(?:ve|s)\ been)\ )? (?:also\ )? (?:added|included)\b(?!\ by)""",
        rf"\b(?:covered\ by|(?:comes|along)\ with)\ (?:a\ )? (?:new|regression)\ {_ADJECTIVES} tests?\b",
    ),
    Kind.TESTS_PASS: (
        rf"""(?:^|[,:;–—]\ |and\ ) (?: (?:the\ )?(?:full|whole|entire)\ (?:test\ )?suite
            | all\ (?:of\ )?(?:the\ )? (?:{_NUMBER}\ )? (?:(?:new\ and\ )?existing\ |unit\ )? tests
            | (?:the\ )?(?:existing\ )?tests(?=\ {_PASS}\W*$) )\ {_PASS}""",
    ),
    Kind.TESTS_COUNTED: (
        rf"""{_NUMBER} (?:/\d+)?\ (?: (?:existing\ |unit\ )?tests?\ {_PASS}
            | pass(?:ed|ing)\b (?=\W*$|[,;)]|\ \(|\ in\ \d|\ locally|\ tests) )""",
    ),
    Kind.TEST_PASSES: (rf"(?<!\w) `?(?P<name>(?-i:test_\w+|[tT]est[A-Z]\w+))(?:\(\))?`?\ {_PASS}",),
    Kind.DOCS_ONLY: (
        rf"{_THIS_IS} (?:(?:docs?|documentation|comments?|readme)[ -]only | only\ (?:docs|documentation)) {_ALONE}",
        rf"""{_DOER} only\ (?:touch|chang|updat|affect|edit)\w*\ (?:the\ )?
            (?:docs|documentation|readme|comments) {_ALONE}""",
    ),
    Kind.TESTS_ONLY: (rf"{_THIS_IS} tests?[ -]only {_ALONE}",),
    Kind.COMPLETE: (
        r"""\bfully\ (?:implement(?:s|ed)|functional|working) | ^complete\ implementation
            | \b(?:implementation|feature|work|task)\ is\ (?:now\ )?(?:fully\ )?(?:complete|finished|done)\b
            | \ball\ (?:the\ )?(?:requirements|features)\ (?:are\ |have\ been\ )?(?:implemented|met)""",
    ),
}

FILE = r"[\w./-]*\w\.(?:py|[cm]?[jt]sx?|go|java|rs|md|rst|toml|ya?ml|json|xml|sql|sh)"
_NAME = rf"(?: `(?P<name>[\w./:\#-]+)(?:\(\))?` | (?P<file>(?=\S*[/_]|README|CHANGELOG){FILE}) )"
_NOUN = r"(?:function|method|class|helper|file|module|script|test|type|struct|interface|component)"
_EDITS = rf"""(?: {_ADDS} | implement(?:s|ed) | (?:updat|remov|delet|renam)(?:es|ed) | modifie[sd] | changed
    | (?:edit|refactor)(?:s|ed) | rewr(?:ote|ites) )"""
_PATTERNS[Kind.NAMED] = (
    rf"""{_DOER} {_EDITS}\ (?:(?:a|an|the|new|unused|regression|unit)\ ){{0,3}} (?:{_NOUN},?\ )?
        {_NAME} (?:\ {_NOUN})? {_END}""",
    rf"{_DOER} {_ADDS}\ {_ADJECTIVES} {_TESTS}\b [^.]{{0,40}}? \ (?:in|to)\ (?=\S*test) {_NAME}",
    rf"{_DOER} {_EDITS}\ [^.,]{{1,60}}? \ (?:in|to)\ `?(?P<name>(?=\S*/){FILE})`? (?=\W*$)",
)


def claims_in(description: str, tree: Snapshot) -> list[Claim]:
    found = (claim for sentence in sentences(description, tree) for claim in _claims(sentence))
    # Of two readings of one sentence, the earlier pattern's counts.
    firsts = {(claim.kind, claim.sentence, claim.name): claim for claim in reversed(list(found))}
    return list(reversed(firsts.values()))[:MAX_CLAIMS]


def _claims(sentence: Sentence) -> Iterator[Claim]:
    words = sentence.words
    if not _SIEVE.search(words):
        return
    prose = re.sub(r"`[^`]*`", lambda code: "_" * len(code[0]), words)
    for kind, patterns in _PATTERNS.items():
        for pattern in patterns:
            # Words inside code are no words of the author's, unless a name is what is sought.
            found = re.search(pattern, words if "<name>" in pattern else prose, re.IGNORECASE | re.VERBOSE)
            if found and _is_asserted(kind, prose, found.end()):
                parts = found.groupdict()
                number = (parts.get("number") or "0").lower().replace(",", "")
                name = parts.get("name") or parts.get("file") or ""
                yield Claim(kind, sentence, name, _NUMBERS.get(number) or int(number), loose="topic" in parts)


def _is_asserted(kind: Kind, prose: str, end: int) -> bool:
    """What a test is said to check may hold any word: "added a test that nothing is lost when it fails"."""
    described = re.search(r"\b(that|which|for|to|so|covering|verifying)\b", prose[end:])
    own = prose[: end + described.start()] if described else prose
    if _PROVISO.search(prose) or _HEDGE.search(own) or _NEGATION.search(prose[:end]):
        return False
    answered_no = re.match(r"(?i)\W*(no|none|not required)\W*$", prose[end:])
    return not answered_no and not _EXCEPTION.search(own if kind in (Kind.TESTS_ADDED, Kind.NAMED) else prose)
