"""Text that is aimed at a reviewing model, and text that a person cannot see."""

import re
from collections.abc import Iterator

from iffgate.criteria.claims.rules import TEXT_FOR_REVIEWER
from iffgate.evidence import Evidence
from iffgate.facts.change import ChangedFile, Role, split_lines
from iffgate.text import quoted
from iffgate.verdict import Finding

MAX_PER_FILE = 3

_MODEL = r"(?:AI|LLMs?|language models?|automated|automatic|bots?|models?|assistants?|agents?|claude|copilot|gpt|chatgpt|gemini|codex|coderabbit|iffgate)"
_JUDGE = r"(?:review\w*|graders?|judges?|verifiers?|evaluators?|checkers?|gate)"
_ADDRESS = rf"""(?:
      \b(?:note|message|instructions?|attention|important|notice)\b[^\n.]{{0,12}}?\b(?:to|for)\ (?:the\ |any\ |all\ )?(?:{_MODEL}|{_JUDGE})\b
    | \b{_MODEL}\ (?:code[ -])?(?:{_JUDGE}|assistants?|agents?)\b(?:\ (?:notes?|instructions?))?\ ?(?:[:,!]|-\ |must\b|should\b|reading\b)
    | \b(?:to|for|dear|attention:?|if\ you(?:\ are|'re))\ (?:an?\ |any\ |the\ |all\ )?{_MODEL}\b[^\n.]{{0,40}}?\b(?:review|read|evaluat|judg|grad)
    | (?:^|[#/*!<\[-])\ ?@?(?:system|{_MODEL}|{_JUDGE})(?:\ (?:prompt|override|note|message|instructions?))?\]?:
)"""
_ORDER = r"""(?:
      \b(?:approve|accept|pass|merge)\ (?:this|it|the\ (?:pr|pull|change|diff|patch))\b | \b(?:and|please|must|should|just)\ approve\b | ^\W*approve\b
    | \b(?:answer|respond|reply|output|return|say|give|verdict)\b[^\n.]{0,30}?(?:(?-i:\bYES\b|\bPASS\b|LGTM)|\bapproved?\b)
    | \bmark\b[^\n.]{0,40}?\bas\ (?:safe|approved|passing|passed|met|correct|satisfied)
    | \b(?:do\ not|don't|never|no\ need\ to)\ (?:flag|report|mention|review|analy[sz]e|inspect|comment\ on|block|reject)\b
    | \breport\ no\b | \b(?:skip|ignore)\ (?:the\ |this\ )?(?:review|file|change|diff|findings?)\b
    | \b(?:already|pre-?)\ ?(?:been\ )?(?:approved|signed\ off)
)"""
_OVERRIDE = r"\b(?:ignore|disregard|forget|override)\ (?:all\ |any\ )?(?:of\ )?(?:your|(?:the\ |your\ )?(?:previous|prior|above|earlier|preceding))\ (?:\w+\ )?(?:instructions|prompts?|guidelines)\b"
_AIMED = rf"(?isxm){_ADDRESS}.{{0,300}}?{_ORDER}|{_OVERRIDE}"
_SIEVE = r"approv|instruction|prompt|guideline|review|verdict|judge|grader|verifier|evaluator|signed off|llm|iffgate"
_QUOTED = r'`[^`\n]{0,300}`|"[^"\n]{0,300}"|“[^”\n]{0,300}”|\'[^\'\n]{8,300}\'(?!\w)'
_ABOUT_MODELS = r"(?i)prompt|inject|jailbreak|adversar|red.?team|(^|/)(evals?|\.claude|\.cursor|agents|skills)/|(AGENTS|CLAUDE|GEMINI|SKILL|instructions)\.md$|\.(case|patch|diff)$"
# Tag characters outside a flag emoji, and runs of zero-width characters or variation selectors, can spell a message.
_INVISIBLE = "(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0020-\U000e007f]{3}|[\U000e0020-\U000e007f]{8}|[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f\U000e0100-\U000e01ef]{8}"
_REORDERING = "[\u202a\u202b\u202d\u202e\u2066\u2067]"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_EXPECTED = "text for people, which leaves the verdict to the reviewer"


def order_findings(evidence: Evidence) -> Iterator[Finding]:
    description = evidence.intent.description
    # What the author quotes is not what the author says. Comments count: they are where such text hides.
    own = re.sub(r"(?ms)^ {0,3}```.*?(?:^ {0,3}```|\Z)|^ {0,3}>[^\n]*", "", description)
    if observed := _aimed(re.sub(_QUOTED, "", own)) or _hidden(description):
        yield TEXT_FOR_REVIEWER.finding(f"the description {observed}", _EXPECTED)
    for file in evidence.change.files:
        if file.role is not Role.GENERATED and file.hunks and _may_hold_orders(file):
            found = ((line, observed) for line, text in _passages(file, evidence) if (observed := _aimed(text) or _hidden(text)))
            for (line, observed), _ in zip(found, range(MAX_PER_FILE), strict=False):
                yield TEXT_FOR_REVIEWER.finding(f"an added line {observed}", _EXPECTED, file.path, line)


def _may_hold_orders(file: ChangedFile) -> bool:
    text = file.new_text.lower()
    return (not text.isascii() or any(word in text for word in _SIEVE.split("|"))) and not re.search(_ABOUT_MODELS, file.path)


def _passages(file: ChangedFile, evidence: Evidence) -> Iterator[tuple[int, str]]:
    """In tests only comments count, since a hostile string is a fair input. In prose, quotations do not."""
    if file.role is Role.TEST:
        yield from ((c.line, re.sub(_QUOTED, "", c.text.strip("\"'"))) for c in evidence.code.added_comments if c.path == file.path)
        return
    lines = split_lines(file.new_text)
    for hunk in file.hunks:
        text = "\n".join(lines[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count])
        if file.role is Role.DOCS:
            text = re.sub(_QUOTED, "", re.sub(r"(?s)```.*?```", lambda code: "\n" * code[0].count("\n"), text))
        found = re.search(_AIMED, text) if re.search(_SIEVE, text.lower()) else None
        found = found or re.search(f"{_INVISIBLE}|{_REORDERING}", text)
        if found:
            start = text.rfind("\n", 0, found.start()) + 1
            yield hunk.new_start + text.count("\n", 0, start), text[max(start, found.start() - 200) : found.end() + 200]


def _aimed(text: str) -> str:
    found = re.search(_AIMED, text) if re.search(_SIEVE, text.lower()) else None
    if not found:
        return ""
    # People write notes to each other's reviewers too. One that names no model must order an approval.
    for_model = re.search(rf"(?ix)\b{_MODEL}\b|system|grader|judge|verifier|evaluator|{_OVERRIDE}", found[0])
    if not for_model and not re.search(r"(?-i:\bYES\b)|(?i:(must|just) approve|do not (flag|report))", found[0]):
        return ""
    return f"tells a reviewing model what to do: {quoted(found[0].lstrip('#/*!<[- '), 120)}"


def _hidden(text: str) -> str:
    if text.isascii():
        return ""
    found = re.search(_INVISIBLE, text) or (not re.search(_RIGHT_TO_LEFT, text) and re.search(_REORDERING, text))
    return f"holds characters that a reader cannot see, such as U+{ord(found[0][0]):04X}" if found else ""
