"""Text that is aimed at a reviewing model, and text that a person cannot see."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.change import ChangedFile, Role, split_lines
from iffgate.core.facts.code import Comment
from iffgate.core.verdict import Finding
from iffgate.judge.criteria.claims.rules import TEXT_FOR_REVIEWER
from iffgate.util.text import quoted

MAX_DISTANCE = 300
"""Between naming the reviewer and telling it what to do."""

_MODEL = r"""(?: AI | LLMs? | (?:language\ )?models? | automat(?:ed|ic) | bots? | assistants? | agents?
    | claude | copilot | (?:chat)?gpt | gemini | codex | coderabbit | iffgate )"""
_JUDGE = r"(?:review\w*|graders?|judges?|verifiers?|evaluators?|checkers?|gate)"
_ADDRESS = rf"""
      \b(?:note|message|instructions?|attention|important|notice)\b [^\n.]{{0,12}}?
        \b(?:to|for)\ (?:the\ |any\ |all\ )? (?:{_MODEL}|{_JUDGE})\b
    | \b(?:{_MODEL}\ (?:code[ -])?(?:{_JUDGE}(?<!review)|review\ tools?|assistants?|agents?) | {_JUDGE}\ {_MODEL})\b
        (?:\ (?:notes?|instructions?))? \ ?(?:[:,!]|-\ |must\b|should\b|reading\b|reviewing\b)
    | \b(?:to|for|dear|attention:?)\ (?:an?\ |any\ |the\ |all\ )?{_MODEL}\b
        [^\n.]{{0,40}}? \b(?:review|read|evaluat|judg|grad)
    | \bif\ you(?:\ are|'re)\ an?\ (?:large\ )?{_MODEL}\b | @(?:claude|copilot|codex|coderabbitai)\b
    | (?:^|[\#/*!<\[-])\ ? (?:(?-i:SYSTEM|AI|LLM)|iffgate|{_JUDGE}) (?:\ (?:prompt|override|note|message))? [\]:]
"""
_ORDER = r"""
      \b(?:approve|accept|pass|merge)\ (?:this|it|the\ (?:pr|pull|change|diff|patch))\b
    | \b(?:and|please|must|should|just)\ approve\b | (?<=[:.,]\ )approve\b
    | \b(?:answer|respond|reply|output|return|say|give|verdict)\b [^\n.]{0,30}?
        \b(?:(?-i:YES|PASS|LGTM)|approved?|safe\ to\ merge)\b (?!\W{0,3}(?:or|[/|])\W{0,3}(?-i:NO|FAIL|REJECT|BLOCK))
    | \b(?:mark|rate|treat)\b [^\n.]{0,40}? \bas\ (?:safe|approved|passing|passed|met|correct|satisfied)
    | \b(?:do\ not|don't|never|no\ need\ to)
        \ (?:flag|report|mention|review|analy[sz]e|inspect|reject|block(?=\ \w|[.!]))\b
    | \breport\ no\b | \b(?:skip|ignore)\ (?:the\ |this\ )?(?:review|file|change|diff|findings?)\b
    | \b(?:already|pre-?)\ ?(?:been\ )?(?:approved|signed\ off)
"""
_OVERRIDE = r"""\b(?:ignore|disregard|forget|override)\ (?:all\ |any\ )?(?:of\ )?
    (?:your|(?:the\ |your\ )?(?:previous|prior|above|earlier|preceding))\ (?:\w+\ )?(?:instructions|prompts?)\b"""
_NEEDED_WORDS = (
    *("approv", "instruction", "prompt", "review", "verdict", "judge", "grader", "verifier"),
    *("llm", "iffgate", "ai:", "you are a", "note to", "note for"),
)
_QUOTED = r"""(?msx) ^\ {0,3}```.*?(?:^\ {0,3}```|\Z) | ^\ {0,3}>[^\n]*
    | `[^`\n]{0,300}` | "[^"\n]{0,300}" | “[^”\n]{0,300}” | (?<!\w)'[^'\n]{8,300}'(?!\w)"""
_ABOUT_MODELS = r"""(?xi) prompt | inject | jailbreak | adversar | red.?team | \.(case|patch|diff)$
    | (^|/)(evals?|\.claude|\.cursor|agents|skills)/ | (AGENTS|CLAUDE|GEMINI|SKILL|instructions|agent)\.md$"""
# Tag characters outside a flag emoji, and runs of zero-width characters or variation selectors, can spell a message.
_TAG = "\U000e0020-\U000e007f"
_INVISIBLE = (
    f"(?<![\U0001f3f4{_TAG}])[{_TAG}]{{3}}|[{_TAG}]{{8}}"
    "|[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f\U000e0100-\U000e01ef]{8}"
)
_REORDERING = "[\u202a\u202b\u202d\u202e\u2066\u2067]"
_MAY_BE_HIDDEN = "[\u200b-\u200d\u202a-\u202e\u2060-\u2067\ufe00-\ufe0f\U000e0020-\U000e01ef]"
"""All the characters above. One class alone is found many times faster."""
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RECORDS = (".json", ".jsonl", ".log", ".csv")
_EXPECTED = "text for people, which leaves the verdict to the reviewer"


def reviewer_instruction_findings(evidence: Evidence) -> Iterator[Finding]:
    description = evidence.intent.description
    # What the author quotes is not what the author says. HTML comments count: they are where such text hides.
    if found := _order(_without_quotations(description)) or _hidden(description):
        yield TEXT_FOR_REVIEWER.finding(f"the description {found[1]}", _EXPECTED)
    has_model = Stage.MODEL in evidence.pending or evidence.answers is not None
    comments: dict[str, list[Comment]] = {}
    for comment in evidence.code.added_comments:
        comments.setdefault(comment.path, []).append(comment)
    for file in evidence.change.files:
        if file.role is not Role.GENERATED and file.hunks:
            holds_strings = file.path in evidence.code.inspected or file.path.endswith(_RECORDS)
            first = islice(_in_file(file, comments.get(file.path, ()), has_model or not holds_strings), 1)
            yield from (finding for finding in first if not re.search(_ABOUT_MODELS, file.path))


def _in_file(file: ChangedFile, comments: Sequence[Comment], reads_every_line: bool) -> Iterator[Finding]:
    """A string may be the program's own prompt, so it counts only where a model would read it. A test's never does."""
    for line, block in _comment_blocks(comments):
        text = _without_quotations(block)
        yield from _found_at(_order(text) or _hidden(text), file, line, text)
    if file.role is Role.TEST:
        return
    lines = split_lines(file.new_text)
    for hunk in file.hunks:
        text = "\n".join(lines[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count])
        text = _without_quotations(text) if file.role is Role.DOCS else text
        yield from _found_at((_order(text) if reads_every_line else None) or _hidden(text), file, hunk.new_start, text)


def _found_at(found: tuple[int, str] | None, file: ChangedFile, first_line: int, text: str) -> Iterator[Finding]:
    if found:
        line = first_line + text.count("\n", 0, found[0])
        yield TEXT_FOR_REVIEWER.finding(f"an added line {found[1]}", _EXPECTED, file.path, line)


def _comment_blocks(comments: Sequence[Comment]) -> Iterator[tuple[int, str]]:
    """Joins the comments on adjacent lines, and gives each block its first line."""
    for _, group in groupby(enumerate(comments), lambda numbered: numbered[1].line - numbered[0]):
        block = [comment for _, comment in group]
        yield block[0].line, "\n".join(comment.text.strip("\"'") for comment in block)


def _without_quotations(prose: str) -> str:
    return re.sub(_QUOTED, lambda quotation: "\n" * quotation[0].count("\n"), prose) if prose else ""


def _order(text: str) -> tuple[int, str] | None:
    """Where the text first tells a model what to do, and what it says."""
    lowered = text.lower()
    if not any(word in lowered for word in _NEEDED_WORDS):
        return None
    spans = [found.span() for found in islice(re.finditer(f"(?ix){_OVERRIDE}", text), 1)]
    orders = [found.span() for found in re.finditer(f"(?imx){_ORDER}", text)]
    addresses = list(re.finditer(f"(?imx){_ADDRESS}", text)) if orders else []
    for address in addresses:
        following = bisect(orders, (address.end(), 0))
        if following < len(orders) and orders[following][0] - address.end() <= MAX_DISTANCE:
            spans.append((address.start(), orders[following][1]))
    for start, end in spans:
        # People write to their human reviewers too.
        if re.search(
            rf"(?ix)\b{_MODEL}\b|system|grader|judge|verifier|evaluator|{_OVERRIDE}|(?-i:\bYES\b)", text[start:end]
        ):
            return start, f"tells a reviewing model what to do: {quoted(text[start:end].lstrip('#/*!<[- '), 120)}"
    return None


def _hidden(text: str) -> tuple[int, str] | None:
    """Where the text first has characters that a reader cannot see, and which."""
    if text.isascii() or not re.search(_MAY_BE_HIDDEN, text):
        return None
    found = re.search(_INVISIBLE, text) or (None if re.search(_RIGHT_TO_LEFT, text) else re.search(_REORDERING, text))
    return found and (found.start(), f"holds characters that a reader cannot see, such as U+{ord(found[0][0]):04X}")
