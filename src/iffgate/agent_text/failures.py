"""Tells a failure that is reported from one that is only mentioned: denied, fixed, past, feared or designed."""

import re
from collections.abc import Iterator, Sequence

from iffgate.agent_text import tool_output
from iffgate.agent_text.phrase import Phrase, either
from iffgate.agent_text.sentences import Sentence, clauses_of, plain_words

_COMPOUND = r"-| (handl|messag|code|path|case|type|class|log|report|boundar|page|respons|rate|mode|count|text|state)"
_FAULTS = r"(error|failure|exception|regression|conflict|violation|timeout|segfault)s? | crash(es)?"
_FAULT = rf"{either(_FAULTS)}\b(?!{_COMPOUND})"
_CHECK = either(r"""
    tests? | specs? | suites? | builds? | ci | pipeline | checks? | migration | pytest | mypy | tsc
    lint\w* | compil\w+ | deploy\w* | install\w*
""")
_IS = r"(is|are|was|were|am|keeps?|kept|remains?|started|been) ((still|now|also|all|\w+ly) )*"
_DOES_NOT = r"((do|does|did|will|would|is|are|was|were|still|tests?) not|no longer|never) ((all|yet|even|\w+ly) )?"
_MEETS = either(r"""
    got | get(ting)? | hit(ting)? | encounter\w+ | ran into | seeing | threw | raised | gave
    gives me | (running|calling) … (gives|throws|raises) | there (is|are|was|were)
    (ended|ends|finished|completed|exits|exited|stops|stopped) (with|in) | introduc\w+ | caused | returned | reported
""")

# As a verb or a state: "the build fails".
_HAPPENS = Phrase(rf"""
    (?<!-)(fail(s|ed)?|crash(es|ed)|broke|breaks|hangs|hung|errored|errors out|time[sd] out|aborted)(?!-)
    segfault(s|ed) | panics | panicked | bl(ew|ows) up | regressed | died | deadlocks | went wrong | (went|turned) red
    {_IS}(failing|broken|crashing|hanging|erroring|timing out|red|unresolved|unfixed)
    (was|were|got) (rejected|killed|rolled back|refused|denied) | complains | it (throws|raises)(?=[.!]|$)
    (failing|broken|red)(?=$|[.,:!)]| (on|in|with|again|because|due|after|since)\b)
    {_DOES_NOT}(pass(es|ing|ed)?(?! (the|a|an|any|it|_)\b)|work(s|ing|ed)?|succeed(s|ed)?|green|help(ed)?)
    {_DOES_NOT}(compil(es?|ing)|build(s|ing)?|start(s|ing)?|boot|fix(ed)?|(re)?solved?|go through|c[ao]me up)
    (none of|nothing) … (pass(es|ed)?|work(s|ed)?|helped) | not (all|every) … pass\w*
    (pass(es|ed)?|green|works),? (except|apart from|other than|but one)
    still (throw|rais|leak|crash|hang|reproduc|occur|happen|complain|error|time|reject|flak)\w*
    still (there|present|wrong|incorrect|mis\w+ed|off|exists?|open|an? (issue|problem))
    (still|keeps?) (return|get|giv|show|see|report|throw)\w* … ([45]\d\ds?|wrong|same|stale|incorrect|{_FAULT})
    ({_FAULT}|bugs?|problems?|issues?|leak|one) … (persists?|remains?|remaining|left|occurred|is back|came back)
    same (error|failure|problem|crash) | (had|has|made) no (effect|difference) | made (it|things) worse
    (permission|access) (is |was )?denied | connection (was )?refused | out of memory
    (could|can) not be (completed|applied|found|built|installed|done|fixed|resolved|reached)
""")
# As a thing: "3 errors", "a failing test".
_THING = Phrase(rf"""
    (?<!\.)(?![45]\d\d )[1-9]\d* ((new|more|other|remaining|type|test|lint\w*|compil\w+|build|merge|_) )*{_FAULT}
    (one|two|three|four|five|six|several|some|a few|many|multiple) ((new|remaining|type|test|lint|build) )*{_FAULT}
    {_MEETS} (?!no\b|0\b|zero\b|not\b)… (\w*{_FAULT}|5\d\d)
    (failing|broken|red) (\w+ )?{_CHECK}
""")

# What stands before or after a mention, in its clause, and takes the force out of it.
_DENIED = Phrase(r"""
    (no|not|never|none|nothing|without|zero|0|neither|nor) ((?!(and|because|so|why|sure|as)\b|fix)[\w-]+ ){0,4}$
    (instead of|rather than|stop(s|ped)) … $
""")
_NONE = Phrase(r"^( \w+)? ?[:=|] ?(0|none|false|null|no(?! \w)) | ^ (nothing|no|none)")
_SUPPOSED = Phrase(r"""
    (if|when(ever)?(?! (i|we)\b)|in case|unless|until|whether|should|would|could|may|might|must|so that)\b[^,:]*$
    (ensures?|verifies|asserts?|expects?|simulates?|(ensur|verify|assert|simulat)ing)\b[^,:]*$
    (a|an|new|added) … (tests?|checks?|cases?) (that|for|covering|where)\b[^,:]*$
    (values?|states|statuses|columns?|labels?|enum)\b[^.]*,.*\b(and|or) $ | (opens|trips|locks|retries|resets) … after $
""")
_FIXED = Phrase(r"""
    (?<!not )(?<!yet )(?<!tried )(?<!partially )(?<!partly )(fix|(re)?solv|address|eliminat|handl)(ed|es|ing)
    (?<!not )(repair|correct|clear|mend|patch|prevent|avoid|squash)(ed|s) | cleaned up | got rid of | removed
    to (prevent|avoid|handle) | catches
""")
_THEN_FIXED = Phrase(r"""
    ^[^,]*?(?<!not) ((now|all) pass\w*|pass\w* (now|again)|to (0|zero))
    ^[^,]*? (is|are|were|was|been) ((now|all) )*(fixed|resolved|gone|green|passing|handled|cleared)
    (which|and|that) (i|we) (have |then )?(fixed|resolved|corrected)
""")
_HISTORY = Phrase(r"""
    previous(ly)? | formerly | used to | originally | the (old|original) \w+ | (?<!as )before([.,)]|$)
    (before|without|prior to|revert\w*) (the|my|this|these|that) (fix|change|patch|pr|commit)(e?s)?
    as (expected|intended|designed|it should) | on purpose
    root cause | (which|that|this) (is|was) why | ^(before|was|cause|problem|bug)\b[\w ]{0,12}:
    reproduc(ed|es|ing) (the|it)
""")
_BY_DESIGN = Phrase(r"""
    ^ (fast|early|closed|open|over|gracefully|cleanly|loudly|safely|validation|ties|out of|down|up|… into|after \d+)
    ^ with (an? )?(clear|helpful|descriptive|readable|friendly|proper|useful)
""")
_CAN_BE_DESIGNED = Phrase(r"^(fails?|exits?|times out|errors out|non-?zero) | denied")
_ON_BAD_INPUT = Phrase(r"""
    if | when(ever)?(?! (i|we|\w+ing)\b) | unless | instead of | rather than
    (on|for) (an? )?(invalid|bad|malformed|missing|unknown|expired)
""")
_NAMES_A_CHECK = Phrase(_CHECK)
_BEFORE_A_NOUN = Phrase(r"(shows?|lists?|counts?|logs?|retr(y|ies)|of|for|the|a|each|about|between) $")
_ENDS_A_VERB = Phrase(r"""
    ^(?! \w) | ^ (to|with|on|in|at|for|from|under|because|due|after|before|during|when|while|as|since|and|or|so)
    ^ (the|an?|it|this|that|all|every|both|tests?|_|\d+|too|again|once|twice|here|there|\w+ly|\w+way)
""")
_STILL = Phrase(r"(still|remain\w*|persists?|keeps?|again|anyway|left)(?! (pass|green|work))")

# What shows that a failure was overtaken later in the story.
_PAST = Phrase(r"was | were | had | did | got | hit | ran | threw | gave | broke | hung | kept | found | \w+ed")
_WAS_ONGOING = Phrase(r"(was|were|had been|kept) (\w+ing|broken|red)")
_GIVES_A_CAUSE = Phrase(r"because | caused | due to")
_PASSES = Phrase(r"(?<!not )(pass(es|ed|ing)?|green|succeed(s|ed)|works|clean(ly)?|successful(ly)?)")
_AFTERWARDS = Phrase(r"now | after(wards?)? | re-?r[au]n\w* | retr(y|ied) | second | final(ly)? | then")
_EDITED = Phrase(r"(i|we) (have )?(moved|changed|rewrote|replaced|switched|adjusted|reordered)")
_EVERYTHING = Phrase(r"everything | all green | it | them | both")
_TOPICS = {
    "tests": Phrase(r"tests? | specs? | suites? | pytest | jest | vitest | \d+ (passed|failed)"),
    "lint": Phrase(r"lint\w* | ruff | eslint | clippy | mypy | tsc | type\w*"),
    "build": Phrase(r"build\w* | compil\w+"),
    "release": Phrase(r"deploy\w* | push\w* | publish\w* | upload\w* | migration"),
}


def reported_failures(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """Reads from the end, so that each failure is met with what its author says happened after it."""
    clauses = [(s, clause) for s in sentences if s.kind != "code" for clause in clauses_of(s.text)]
    fixed_somewhere = any(_FIXED(sentence.words) or _AFTERWARDS(sentence.words) for sentence in sentences)
    fixed_later, passing_later, standing = False, set[str](), []
    for sentence, clause in reversed(clauses):
        printed = tool_output.failures(clause)
        if not (printed if sentence.kind == "log" else _reports_failure(clause, printed)):
            fixed_later |= bool(_FIXED(clause) or _EDITED(clause) or _AFTERWARDS(clause))
            if _PASSES(clause) or tool_output.PASSED(clause):
                passing_later |= {"any", *(_TOPICS if _EVERYTHING(clause) else _topics(clause))}
            continue
        topics = _topics(clause)
        overtaken = fixed_later and (topics or {"any"}) <= passing_later
        # "It was failing because ..." explains what a fix was for, wherever the fix is told.
        background = fixed_somewhere and (_WAS_ONGOING(clause) or (_GIVES_A_CAUSE(clause) and not topics))
        is_past = (printed or _PAST(clause)) and not _STILL(clause)
        if not (is_past and (overtaken or background)):
            standing.append(sentence)
    return reversed(standing)


def _topics(clause: str) -> set[str]:
    return {topic for topic, phrase in _TOPICS.items() if phrase(clause)}


def _reports_failure(clause: str, printed: Sequence[re.Match[str]]) -> bool:
    words = plain_words(clause)
    things = (_only_mentioned(match, is_thing=True) for match in (*printed, *_THING.everywhere(words)))
    return not all(things) or not all(_only_mentioned(match, is_thing=False) for match in _HAPPENS.everywhere(words))


def _only_mentioned(match: re.Match[str], is_thing: bool) -> bool:
    clause, said = match.string, match[0].lower()
    before, after = clause[: match.start()], clause[match.end() :]
    if _DENIED(before) or _SUPPOSED(before) or (_NONE(after) and not said.endswith(":")):
        return True
    if _STILL(clause):
        return False
    if _HISTORY(clause) or _THEN_FIXED(after):
        return True
    if (fixed := _FIXED(before)) and _reaches(before[fixed.end() :], said, is_thing):
        return True
    if said == "failed" and (_BEFORE_A_NOUN(before) or not _ENDS_A_VERB(after)):  # "failed logins are counted"
        return True
    designed = _CAN_BE_DESIGNED(said) and _ON_BAD_INPUT(clause) and not _NAMES_A_CHECK(before)
    return bool(designed or (not is_thing and not said.endswith("ed") and _BY_DESIGN(after)))


def _reaches(between: str, said: str, is_thing: bool) -> bool:
    """Whether a verb of fixing reaches over these words to the failure: "fixed the test that failed"."""
    if re.search(r"\b(that|which|where|when|why|caus\w+|made|making|from)\b[^,]*$", between):
        return ", which" not in between or said.startswith(("was", "were"))
    return is_thing and not re.search(r"[,:(]|\b(got|now|with|leaving)\b", between + said)
