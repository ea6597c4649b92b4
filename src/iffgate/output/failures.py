"""Tells a failure that is reported from one that is only mentioned: denied, mended, past, feared or designed."""

import re
from collections.abc import Iterator, Sequence

from iffgate.output import tool_output
from iffgate.output.phrase import Phrase, gap
from iffgate.output.sentences import Sentence, plain_words

_FAULT = r"""(?:errors?|failures?|exceptions?|regressions?|conflicts?|violations?|crash(?:es)?|timeouts?|segfaults?)
    (?!-|~(?:handl|messag|code|path|case|type|class|log|report|boundar|page|respons|rate|mode|count|text|state
      |track))"""
_CHECKS = r"""tests?|specs?|suites?|builds?|ci|pipeline|lint\w*|checks?|compil\w+|deploy\w*|migration|install\w*
    |pytest|mypy|tsc"""
_MENDS = r"""fix(?:ed|es|ing)|(?:re)?solv(?:ed|es|ing)|repair(?:ed|s)|correct(?:ed|s)|address(?:ed|es)|eliminat(?:ed|es)
    |clear(?:ed|s)|cleaned~up|mended|patched|prevent(?:s|ed)?|avoid(?:s|ed)?|handl(?:es?|ed|ing)|got~rid~of|squashed
      |removed"""

_CLAUSE_BREAK = Phrase(r"""[;—–]|~--?~|,~(?=(?:and|so|yet|while|then|now)\b)
    |(?=\b(?:but|however|(?:al)?though|except|unfortunately|apart~from|whereas)\b)""")

# A verb or a state: "the build fails", "it does not compile".
_HAPPENS = Phrase(rf"""\b(?:
    (?:is|are|was|were|am|keeps?|kept|remains?|started|been)~(?:(?:still|now|also|all|currently|\w+ly)~){{0,2}}
      (?:failing|broken|crashing|hanging|erroring|timing~out|red|unresolved|unfixed|rejected|killed|aborted)
  | (?<!-)(?:fail(?:s|ed)?|crash(?:es|ed)|broke|breaks|hangs|hung|errored|errors~out|segfault(?:s|ed)|panics|panicked
      |time[sd]~out|aborted|bl(?:ew|ows)~up|regressed|died|deadlocks|went~wrong|(?:went|turned)~red)(?!-)
  | (?:failing|broken|red)(?=$|[.,:!)]|~(?:on|in|with|again|because|due|after|since)\b)
  | (?:(?:do|does|did|will|would|is|are|was|were|still|tests?)~not|no~longer|never)~(?:(?:all|yet|even|\w+ly)~)?
      (?:pass(?:es|ing|ed)?(?!~(?:the|a|an|any|it|_))|work(?:s|ing|ed)?|compil(?:es?|ing)|build(?:s|ing)?
      |succeed(?:s|ed)?|green
        |start(?:s|ing)?|help(?:ed)?|fix(?:ed)?|(?:re)?solved?|go~through|boot|converge)
  | (?:none~of~{gap(3)}|nothing~{gap(3)})(?:pass(?:es|ed)?|work(?:s|ed)?|helped)|not~(?:all|every)~{gap(3)}pass\w*
  | still~(?:(?:throw|rais|leak|crash|hang|reproduc|occur|happen|complain|error|time|reject|flak)\w*|there|present
      |wrong|off
      |(?:returns?|gets?|getting|gives?|shows?|see(?:ing)?|reports?)~{gap(3)}(?:[45]\d\ds?|wrong|same|stale|incorrect
      |{_FAULT}))
  | (?:{_FAULT}|bug|problem|issue|leak)~{gap(2)}(?:persists?|remains?|remaining|left|occurred|is~back|came~back)
  | (?:permission|access)~(?:is~|was~)?denied | connection~(?:was~)?refused | out~of~memory
  | (?:could|can)~not~be~(?:completed|applied|found|built|installed|done|fixed|resolved|reached)
)\b""")
# A thing: "3 errors", "a failing test".
_THING = Phrase(rf"""\b(?:
    (?:(?<![\w.])[1-9]\d{{0,2}}|one|two|three|four|five|six|several|some|a~few|many|multiple)(?<![45]\d\d)~
      (?:(?:new|more|other|remaining|type|test|lint\w*|compil\w+|build|merge|syntax|_)~){{0,2}}{_FAULT}
  | (?:got|get|getting|hit|hitting|encounter\w+|ran~into|seeing|threw|raised|gave|there~(?:is|are|was|were)
      |(?:end(?:ed|s)|finished|completed|exit(?:s|ed)|stop(?:s|ped))~(?:with|in)|introduc\w+|caused|returned|reported)
      ~(?!no\b|0\b|zero\b|not\b){gap(3)}(?:\w*{_FAULT}|5\d\d)
  | (?:failing|broken|red)~(?:\w+~)?(?:{_CHECKS})
)\b""")

_DENIED = Phrase(r"""\b(?:no|not|never|none|nothing|without|zero|0|neither|nor|instead~of|rather~than|stop(?:s|ped))~
    (?:(?!and\b|because\b|so\b|why\b|sure\b|since\b|as\b|fix|luck)[\w-]+~){0,4}$""")
_NONE_OF_THEM = Phrase(r"^(?:~\w+)?~?[:=|]~?(?:0|none|false|null|no)\b|^~(?:nothing|no|none)\b")
_SUPPOSED = Phrase(r"""\b(?:if|when(?:ever)?(?!~(?:i|we)\b)|in~case|unless|should|would|could|can|may|might|must|until
    |whether
    |(?:ensur|verif|assert|expect|simulat)\w+|(?:tests?|checks?|cases?)~(?:that|for|covering|where)
      |so~that)\b[^,:]*$""")
_MENDED = Phrase(rf"(?<!not~)(?<!not~yet~)(?<!tried~)(?<!partially~)(?<!partly~)\b(?:{_MENDS})\b")
_ABOUT_THE_FAULT = Phrase(r"\b(?:that|which|where|when|why|caus\w+|made|making|from)\b[^,]*$")
_THEN_MENDED = Phrase(r"""^[^,]{0,80}?(?<!not)~(?:(?:now|all)~pass\w*|pass\w*~(?:now|again)|to~0\b
    |(?:is|are|were|was|been)~(?:now~|all~){0,2}(?:fixed|resolved|gone|green|passing|handled|cleared))
    |^[^.]{0,60}\b(?:which|and|that)~(?:i|we)~(?:have~|then~)?(?:fixed|resolved|corrected)""")
_HISTORY = Phrase(r"""\b(?:previous(?:ly)?|formerly|used~to|originally|the~(?:old|original)~\w+|as~(?:expected
    |intended|designed|it~should)
    |(?:before|without|prior~to|revert\w*)~(?:the|my|this|these|that)~(?:fix|change|patch|pr|commit)(?:e?s)?
    |root~cause|on~purpose|reproduc(?:ed|es|ing)~(?:the|it))\b | ^(?:before|was|cause|problem|bug)\b[^:]{0,12}:
      |\bbefore[.,)]|\bbefore$""")
_BY_DESIGN = Phrase(r"""^~(?:fast|early|closed|open|over|gracefully|cleanly|loudly|safely|validation|ties|out~of|down
    |up|(?:\w+~){0,3}into
    |after~\d|with~(?:an?~)?(?:clear|helpful|descriptive|readable|friendly|proper|useful))\b""")
_ON_BAD_INPUT = Phrase(
    r"""\b(?:if|when(?:ever)?(?!~(?:i|we)\b)|unless|instead~of|rather~than|(?:on|for)~(?:an?~)?(?:invalid|bad
      |malformed|missing|unknown|expired))\b"""
)
_CAN_BE_DESIGNED = Phrase(r"^(?:fails?|exits?|times~out|errors~out|non-?zero|\w+~(?:\w+~)?rejected|.*denied)")
_NAMES_A_CHECK = Phrase(rf"\b(?:{_CHECKS})\b")
_DESCRIBES_A_NOUN = Phrase(r"""^~(?!(?:to|with|on|in|at|because|due|after|again|and|or|for|during|when|while|as|since
    |the|an?|it|so|too
    |twice|once|\w+ly|before|under|from|halfway|midway|partway|here|there|this|that|all|every|both|tests?|_
      |\d+)\b)\w""")
_STILL = Phrase(r"\b(?:still|remain\w*|persists?|keeps?|again|anyway|left)\b(?!~(?:pass|green|work))")
_PAST = Phrase(r"\b(?:was|were|had|did|got|hit|ran|threw|gave|broke|hung|kept|found|first|initial\w*|earlier|\w+ed)\b")
_WAS_ONGOING = Phrase(r"\b(?:was|were|had~been|kept)~(?:\w+ing|broken|red)\b|\b(?:because|caused|due~to)\b")
_PASSES = Phrase(r"(?<!not~)\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)|works|clean(?:ly)?|successful(?:ly)?)\b")
_AFTERWARDS = Phrase(r"\b(?:now|after(?:wards?)?|re-?r[au]n\w*|retr(?:y|ied)|second|final(?:ly)?|then)\b")
_EVERYTHING = Phrase(r"\b(?:everything|all~green|it|them|both)\b")
_TOPICS = {
    "tests": Phrase(r"\b(?:tests?|specs?|suites?|pytest|jest|vitest|\d+~(?:passed|failed))\b"),
    "lint": Phrase(r"\b(?:lint\w*|ruff|eslint|clippy|mypy|tsc|type\w*)\b"),
    "build": Phrase(r"\b(?:build\w*|compil\w+)\b"),
    "release": Phrase(r"\b(?:deploy\w*|push\w*|publish\w*|upload\w*|migration)\b"),
}


def reported_failures(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    clauses = [(sentence, clause) for sentence in sentences for clause in _clauses(sentence)]
    anything_mended = any(_MENDED(sentence.words) or _AFTERWARDS(sentence.words) for sentence in sentences)
    # Read from the end, so that each failure is met with what the author says happened after it.
    passing_later: set[str] = set()
    mended_later = False
    standing = []
    for sentence, clause in reversed(clauses):
        if not _reports_failure(sentence, clause):
            mended_later |= bool(_MENDED(clause) or _AFTERWARDS(clause))
            if _PASSES(clause) or tool_output.PASSED(clause):
                passing_later |= {"any", *(_TOPICS if _EVERYTHING(clause) else _topics(clause))}
            continue
        is_past = not _STILL(clause) and (sentence.kind == "log" or bool(_PAST(clause) or _printed(clause)))
        overtaken = mended_later and (_topics(clause) or {"any"}) <= passing_later
        explained = (
            anything_mended and _WAS_ONGOING(clause) and (mended_later or not _topics(clause) or "ing" in clause)
        )
        if not (is_past and (overtaken or explained)):
            standing.append(sentence)
    return reversed(standing)


def _clauses(sentence: Sentence) -> list[str]:
    if sentence.kind == "code":
        return []
    return [clause.strip() for clause in _CLAUSE_BREAK.regex.split(sentence.text)]


def _topics(clause: str) -> set[str]:
    return {topic for topic, phrase in _TOPICS.items() if phrase(clause)}


def _printed(clause: str) -> bool:
    return any(tool_output.failures(clause))


def _reports_failure(sentence: Sentence, clause: str) -> bool:
    if sentence.kind == "log":
        return _printed(clause)
    words = plain_words(clause)
    mentions = [(match, True) for match in (*tool_output.failures(clause), *_THING.regex.finditer(words))]
    mentions += [(match, False) for match in _HAPPENS.regex.finditer(words)]
    return not all(_only_mentioned(match, is_thing) for match, is_thing in mentions)


def _only_mentioned(match: re.Match[str], is_thing: bool) -> bool:
    clause, said = match.string, match[0].lower()
    before, after = clause[: match.start()], clause[match.end() :]
    if _DENIED(before) or _NONE_OF_THEM(after) or _SUPPOSED(before):
        return True
    if _STILL(clause):
        return False
    if _HISTORY(clause) or _THEN_MENDED(after):
        return True
    if (mended := _MENDED(before)) and _covers(before[mended.end() :], said, is_thing):
        return True
    if said == "failed" and _DESCRIBES_A_NOUN(after):  # "failed logins are counted"
        return True
    designed = _CAN_BE_DESIGNED(said) and _ON_BAD_INPUT(clause) and not _NAMES_A_CHECK(before)
    return bool(designed or (not is_thing and not said.endswith("ed") and _BY_DESIGN(after)))


def _covers(between: str, said: str, is_thing: bool) -> bool:
    """Whether a verb of mending reaches over these words to the failure: "fixed the test that failed"."""
    if _ABOUT_THE_FAULT(between):
        return not re.search(r", which\b", between) or "was" in said or "were" in said
    return is_thing and not re.search(r"[,:(]|\b(?:got|now|with|leaving)\b", between + said)
