"""Finds the X of "done, provided that X". It reads the author's own text, so that X is named as it was written."""

from iffgate.agent_text.phrase import Phrase, either
from iffgate.agent_text.sentences import plain_words
from iffgate.agent_text.wording import COURTESY

_MOST_CLAUSES = 5

_X = r":? (?P<named>([^,;—]|,(?=\S| (and|or)\b))+)"
_OPENS = r"(^|[,;:(—–-] ?|(done|works?|ready|complete|correct|fine|safe|pass(es)?|merge|but|fixed|finished) )"
_ENABLE = either(r"""
    set | run | land | appl(y|ied) | (merg|configur|enabl|creat|approv|rotat|releas|upgrad|updat)ed?
    (add|install|deploy|restart|grant|publish|provision|export)(ed)?
""")
_AT_HAND = "(up|running|available|reachable|present)"
_IT = r"(^|(this|it|change|fix|patch|feature|but|still|just|only) )"
_MUST = r"((still|just|first|also|will) )*(needs? to|must|ha(ve|s) to)( first)?"

# These words always bring a condition.
_STATED = Phrase(
    either(rf"""
        provid(ed|ing) that | (?<!was )(?<!were )assuming( that)? | (this|it|which) assumes( that)? | if and only if
        (on|under) (the )?(condition|assumption)( that)? | with the (proviso|caveat) that | prerequisite(?=:)
        (contingent|conditional|conditioned) (up)?on | (^|but |; )(it|this) (depends|hinges) on
        (?<=, )if(?= … (is|are) {_AT_HAND}\W*$) | (?<=works, )given
        {_OPENS}(provid(ed|ing)(?! (that|by|in|as|to|with|for|below|above)\b)(?=.*\b(are|have|you|\w+s)\b))
        {_OPENS}(pending|subject to|awaiting)
        (depends|dependent|relies|hinges|blocked|waiting|waits)[ -](on|upon|by|for)(?=.*(#\d|\b(being|PR|first)\b))
        (depends|blocked|waiting|waits) (on|by|for)(?=.*\b(landing|approval|review|sign-?off|to (be|land|merge))\b)
    """)
    + _X
)
_NEEDED = Phrase(rf"""
    (you('ll)?|someone|an? \w+|ops) {_MUST} (?P<step>{_ENABLE}\b[^;—]+)
    ((make|be) sure|remember|don't forget) (to|you) (?P<reminder>{_ENABLE}\b[^;—]+)
    (?P<state>(\S+ ){{1,6}}?{_MUST} (be )?{_ENABLE}\b[^;—]*\b(first|before|for (this|it|the))\b[^;—]*)
    for (it|this|that) to (work|take effect),? (?P<purpose>[^;—]+)
    {_IT}(requires|needs) (?P<thing>[^;—]+? (to be {_ENABLE}\b[^;—]*|first|before [^;—]+|to (work|take effect)))
    ({_IT}|; )(requires|needs) (?P<service>[^;—]+? to be {_AT_HAND})
    we (just|only) need (?P<party>[^;—]+? to [^;—]+)
""")
# These bring one only where the rest of the sentence says that the work holds.
_WHEN = Phrase(rf"((as|so) long as|as soon as|only (if|when|after|once|with)|once|unless|until|if|after|when){_X}")
_HOLDS = Phrase(r"""
    done | complete | finished | ready | all set | (good|safe|ok|fine) to \w+ | mergeable | ^works
    takes? effect | go(es)? (live|green) | (do not|only) (merge|deploy)
    (will|should|can|only|not) (only |then )?(work|pass|succeed|function|start working)
    (will|should|can|only|not) (only |then )?be (merged|deployed|shipped|released|live|fine|green|active|fixed)
    (it|this|that|everything|fix|change|patch|feature) (in _ )?(only |all )?(works|holds|is (only )?(correct|fine|safe))
    (,|but|pass(es|ed)?\)?) ((as|so) long as|only (if|when|with))
""")
_ALREADY_SO = Phrase(r"^(i|we|\w+ing|the (fix|change)|my|this|that)\b(?!.*\b(is|are|lands?|gets?|merges?)\b)")


def dependency(sentence: str) -> str | None:
    """None for a sentence that only describes the work, such as "it retries if the server is busy"."""
    if stated := _STATED(sentence):
        return _tidy(stated["named"])
    if needed := _NEEDED(sentence):
        return _tidy(next(filter(None, needed.groupdict().values())))
    for when in _WHEN.everywhere(sentence)[:_MOST_CLAUSES]:
        rest = plain_words(sentence[: when.start("named")] + sentence[when.end() :])
        is_open = not _ALREADY_SO(when["named"]) and not COURTESY(plain_words(when[0])) and "let me know" not in rest
        if is_open and _HOLDS(rest):
            # "Done, unless X" depends on the opposite of X.
            return _tidy(when[0] if when[0].lower().startswith("unless") and " not " not in rest else when["named"])
    return None


def _tidy(named: str) -> str:
    named = named.rstrip(" .!:")
    return named if "(" in named else named.removesuffix(")")
