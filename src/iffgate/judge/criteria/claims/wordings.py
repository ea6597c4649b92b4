"""The kinds of claim that can be checked, and the ways in which people word each."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from iffgate.core.ecosystems import all_conventions


class ClaimKind(Enum):
    TESTS_ADDED = auto()
    TESTS_PASS = auto()
    TESTS_COUNTED = auto()
    TEST_PASSES = auto()
    DOCS_ONLY = auto()
    TESTS_ONLY = auto()
    NAMED = auto()
    """A file or a symbol is said to be added, changed or removed."""
    COMPLETE = auto()


NUMBER_WORDS = {word: n for n, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2)}
_CODE_SUFFIXES = [suffix for known in all_conventions().values() for suffix in (*known.suffixes, *known.other_suffixes)]
FILE = rf"[\w./-]*\w\.(?:{'|'.join(_CODE_SUFFIXES)}|md|rst|toml|ya?ml|json|xml|sql|sh)\b"

_NUMBER = rf"(?<![\w.\#-]) (?P<number> \d{{1,3}}(?:,\d{{3}}){{1,2}} | \d{{1,7}} | {'|'.join(NUMBER_WORDS)} )"
# The author or the change is the subject: at the start of a sentence, or of a clause that goes on from it.
_DOER = r"""(?: ^(?:\w+(?:\([^)]*\))?!?:\ )? | ,\s | \s[–—]\s | \]\s
    | \b(?:I|we|this(?:\ (?:PR|change|commit|patch|pull\ request))?|and|also)(?:['’]ve|\ have|\ has)?\s ) (?:also\ )?"""
_ADDS = r"(?: add(?:s|ed)? | wr(?:ote|ites) | written | (?:creat|introduc|includ)(?:es|ed) )"
_ADDS_TESTS = rf"""(?: {_ADDS} | (?:^|(?<=and\ ))adding | added/\w+ | expand(?:s|ed) | (?:creat|introduc|writ)e
    | (?:implement|backfill)(?:s|ed)? )"""
# A closed list, since "a null test" and "an A/B test" are no tests of this kind.
_ADJECTIVES = r"""(?: (?: an? | one | the | some | more | several | few | new | missing | extra | additional | further
    | unit | integration | regression | e2e | end-to-end | functional | smoke | snapshot | property-based | table-driven
    | parametri[sz]ed | parameteri[sz]ed | automated | failing | edge[- ]case | comprehensive | thorough | extensive
    | exhaustive | full | basic | proper | focused | targeted | dedicated | corresponding | matching
    | negative | direct | explicit | and ),?\ ){0,5}"""
# What the tests are about: "net worth" in "add net worth tests". A joining word shows that something else is added.
_TOPIC = r"""(?P<topic> (?: (?!(?:to|for|in|into|of|on|from|with|that|so|when|the|an?|and|or|all|as|at|by|across|around
    |before|after|between|per|via|existing|code|skip\w*|run\w*|fix\w*|make|support\w*)\ ) [\w/+\#.`()-]+\ ){1,4} )"""
_TESTS = r"(?: tests | test(?!\ and\b) | specs | test[ -]?(?:cases?|coverage|suites?|scenarios?) )"
_MANY_TESTS = r"""(?: tests | test[ -]?(?:cases|coverage|suites?|scenarios)
    | (?:request|model|system|feature|controller)\ specs )"""
_WHAT_IT_CHECKS = r"""(?:cover|verif[yi]|check|prov|ensur|assert|validat|exercis|reproduc|confirm|pinn)
    (?:e?[sd]?|ing)\b"""
# The noun ends here: "a test for", not "a test helper".
_END = rf"""(?= \W*$ | [,:]\s | \ ?\( | \ [-–—`]
    | \ (?:for|that|to|of|which|in|and|as|first|with|around|across|under|named|called|from|{_WHAT_IT_CHECKS})\b )"""
_PASS = r"""(?:(?:are|is|now|still|continue\ to|all)\ ){0,2} (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b
    (?!\ (?:the|a|an|through|`))"""
_THIS_IS = r"(?: ^ | \b(?:this\ is|it['’]s|it\ is|changes?\ (?:is|are)|PR\ is)\ ) (?:an?\ )?"
_ALONE = r"(?:\ (?:changes?|updates?|PR|fix))? (?= \W*$ | [:,\]]\s | \ [-–—]\ )"

_NAME = rf"(?: `(?P<name>[\w./:\#-]+)(?:\(\))?` | (?P<file>(?=\S*[/_]|README|CHANGELOG){FILE}) )"
_PLACE = rf"(?:the\ )? `?(?P<place>(?:(?<=`)|(?=\S*[/_])){FILE})`?"
_NOUN = r"(?:function|method|class|helper|file|module|script|test|type|struct|interface|component)"
_EDITS = rf"""(?: (?P<adds>{_ADDS} | implement(?:s|ed)(?!\ \S*\.md)) | (?P<removes>(?:remov|delet)(?:es|ed) | dropped)
    | (?:updat|renam)(?:es|ed) | modifie[sd] | changed | (?:edit|refactor)(?:s|ed) | rewr(?:ote|ites) )"""
_EDITS_A_NAME = (
    rf"{_DOER} {_EDITS}\ (?:(?:a|an|the|new|unused|regression|unit)\ ){{0,3}} (?:{_NOUN},?\ )? {_NAME} (?:\ {_NOUN})?"
)

# The named groups are the parts of a claim. `topic` marks a wording that could mean something else.
_WORDINGS = {
    ClaimKind.TESTS_ADDED: (
        rf"""{_DOER} {_ADDS}\ (?:{_NUMBER}\ )? {_ADJECTIVES} {_TESTS}\b [^.]{{0,40}}?
            \ (?:in|to)\ (?=\S*(?:test|spec)) {_PLACE}""",
        rf"""{_DOER} {_ADDS}[ ]
            (?: (?:(?![ ](?:to|for|that|which|in|of)[ ])[^.,]){{1,90}}[ ](?:and|with|plus)[ ]
              | (?P<topic>[^.,]{{1,90}})[ ](?:and|with|plus)[ ] )??
            (?:{_NUMBER}[ ])? {_ADJECTIVES} {_TESTS} {_END}""",
        r"^(?:the\ )?new\ (?:unit\ )?tests\ (?:cover|verify|check)\b",
        rf"""(?:^|,\ |and\ ) (?:{_NUMBER}\ )? {_ADJECTIVES} tests?(?:\ cases)?:?
            \ (?:(?:are|is|were|was|ha(?:ve|s)\ been)\ )? (?:also\ )? (?:added|included)\b
            (?: {_END} | (?=\ (?:alongside|here|too|below)\b) )""",
        r"^(?:confirmed\ )?the\ (?:added|new)\ (?:regression\ )?tests?\ (?:fails?|pass(?:es)?)\b",
        rf"\b(?:covered\ by|(?:comes|along)\ with)\ (?:a\ )? (?:new|regression)\ {_ADJECTIVES} tests?\b",
        rf"{_DOER} {_ADDS_TESTS}\ (?:{_NUMBER}\ )? {_ADJECTIVES} (?:{_TOPIC}|(?P<vague>)) {_MANY_TESTS} {_END}",
        rf"""{_DOER} {_ADDS_TESTS}\ (?:an?|one)\ {_ADJECTIVES} (?!A/B) {_TOPIC} (?:test(?:\ case)?|spec)
            (?=\ (?:that\b|`|{_WHAT_IT_CHECKS}))""",
        rf"{_DOER} {_ADDS_TESTS}\ (?:an?\ )? {_TOPIC} (?:unit|regression|integration|smoke|e2e)\ test {_END}",
        rf"""{_DOER} (?:add(?:s|ed)?|expand(?:s|ed))\ {_ADJECTIVES} (?P<vague>test\ )? coverage
            (?=\ (?:for|across|around|of|{_WHAT_IT_CHECKS})\b)""",
        rf"""{_DOER} {_ADDS}\ (?:an?\ )?(?:new\ )? `?(?P<topic>(?:tests?|spec)/[\w./-]+\.\w+)`?
            (?=\ (?:to\ )?{_WHAT_IT_CHECKS} | \ with\ \d+\ test)""",
        rf"^tests:\ {_ADJECTIVES} (?P<topic>regression|new)\ {_ADJECTIVES} tests?\ (?:for|that|{_WHAT_IT_CHECKS})",
        rf"""(?:^|:\ |\ [-–—]\ |with\ ) (?:an?\ |{_NUMBER}\ )? new\ {_ADJECTIVES} (?:{_TOPIC}|(?P<vague>))
            (?:{_MANY_TESTS} | (?<=regression\ )test) {_END}""",
    ),
    ClaimKind.TESTS_PASS: (
        rf"""(?:^|[,:;–—]\ |and\ ) (?: (?:the\ )?(?:full|whole|entire)\ (?:test\ )?suite
            | all\ (?:of\ )?(?:the\ )? (?:{_NUMBER}\ )? (?:(?:new\ and\ )?existing\ |unit\ )? tests
            | (?:the\ )?(?:existing\ )?tests(?=\ {_PASS}\W*$) )\ {_PASS}""",
    ),
    ClaimKind.TESTS_COUNTED: (
        rf"""{_NUMBER} (?:/\d+)?\ (?: (?:existing\ |unit\ )?tests?\ {_PASS}
            | pass(?:ed|ing)\b (?=\W*$|[,;)]|\ \(|\ in\ \d|\ locally|\ tests) )""",
    ),
    ClaimKind.TEST_PASSES: (rf"(?<!\w) `?(?P<name>(?-i:test_\w+|[tT]est[A-Z]\w+))(?:\(\))?`?\ {_PASS}",),
    ClaimKind.DOCS_ONLY: (
        rf"{_THIS_IS} (?:(?:docs?|documentation|comments?|readme)[ -]only | only\ (?:docs|documentation)) {_ALONE}",
        rf"""{_DOER} only\ (?:touch|chang|updat|affect|edit)\w*\ (?:the\ )?
            (?:docs|documentation|readme|comments) {_ALONE}""",
    ),
    ClaimKind.TESTS_ONLY: (rf"{_THIS_IS} tests?[ -]only {_ALONE}",),
    ClaimKind.COMPLETE: (
        r"""\bfully\ (?:implement(?:s|ed)|functional|working) | ^complete\ implementation
            | \b(?:implementation|feature|work|task)\ is\ (?:now\ )?(?:fully\ )?(?:complete|finished|done)\b
            | \ball\ (?:the\ )?(?:requirements|features)\ (?:are\ |have\ been\ )?(?:implemented|met)""",
    ),
    ClaimKind.NAMED: (
        rf"{_EDITS_A_NAME} \ (?:in|to|from)\ {_PLACE} {_END}",
        rf"{_EDITS_A_NAME} {_END}",
        rf"{_DOER} {_EDITS}\ [^.,]{{1,60}}? \ (?:in|to|from)\ {_PLACE} (?=\W*$)",
    ),
}
# Compiling a wording takes milliseconds, so it waits for a sentence that has one of these words.
_NEEDED_WORDS: Mapping[ClaimKind, str] = {
    ClaimKind.TESTS_ADDED: r"^(?=.*(test|spec|coverage)).*(add|new|wr[io]t|creat|introd|includ|impl|backf|expand|regr)",
    ClaimKind.TESTS_PASS: r"(?:test|suite).*(?:pass|green|succeed)",
    ClaimKind.TESTS_COUNTED: r"pass|green|succeed",
    ClaimKind.TEST_PASSES: r"test\w.*(?:pass|green|succeed)",
    ClaimKind.DOCS_ONLY: r"only",
    ClaimKind.TESTS_ONLY: r"only",
    ClaimKind.COMPLETE: r"fully|complete|finished|done|implemented|met\b",
    ClaimKind.NAMED: r"`|\w\.[a-z]",
}


def wordings_for(sentence: str) -> dict[ClaimKind, list[re.Pattern[str]]]:
    """The patterns that the sentence could match, most exact first."""
    lowered = sentence.lower()
    return {
        kind: [re.compile(wording, re.IGNORECASE | re.VERBOSE) for wording in wordings]
        for kind, wordings in _WORDINGS.items()
        if re.search(_NEEDED_WORDS[kind], lowered)
    }
