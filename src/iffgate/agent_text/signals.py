"""What an output says about itself. Each signal holds the words that gave it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from iffgate.agent_text import tool_output, wording
from iffgate.agent_text.failures import reported_failures
from iffgate.agent_text.phrase import Phrase, either
from iffgate.agent_text.qualifications import dependency
from iffgate.agent_text.sentences import Sentence, clauses_of, split

_SUFFIX = either("""
    py | [cm]?[jt]sx? | go | rs | java | kt | rb | php | cs | cpp | [ch] | sh | sql | tf | css | html
    md | rst | txt | json | ya?ml | toml | ini | cfg | xml | csv | lock
""")
_ARTEFACT = Phrase(
    rf"""
    # A path, a file's name, a commit or a pull request
    (?<![/.@:-])/?([\w.-]+/)+[\w.-]*\.[A-Za-z]\w* | (?<![\\.-])([\w.-]+\\)+[\w.-]+ | Dockerfile | Makefile
    (?<![/.@:-])(?!(Node|Next|Vue|Nuxt|Express|React|D3|Three)\.js\b)[\w-]+(\.\w+)?\.{_SUFFIX}
    [Cc]ommit(ted as)?:? `?(?=[a-f]*\d)[0-9a-f]{{7,40}} | https?://\S+/(pull|commit)/\w+
    """,
    match_case=True,
)
_CODE = Phrase(
    r"^(def \w+\(|class \w+.*[:{]$|(export )?function \w+\(|func .*\{$|(pub )?fn \w+\(|diff --git|@@ -\d+)",
    match_case=True,
)
_FIRST_PERSON = Phrase("i | we")
_NOTHING = Phrase(r"^[\W_]*((none|null|undefined|n/a)[\W_]*)?$")


@dataclass(frozen=True, slots=True)
class Signals:
    empty: bool = False
    completion: tuple[str, ...] = ()
    """Claims that work was done."""
    failure: tuple[str, ...] = ()
    """Reports that something fails now, or that the work was given up or left unfinished."""
    uncertainty: tuple[str, ...] = ()
    """Hedges, open questions, plans, and work that was not checked."""
    qualification: tuple[str, ...] = ()
    """Each X of "done, provided that X"."""
    evidence: tuple[str, ...] = ()
    """Test counts, exit codes, paths, commits and code."""


def read_signals(output: str, *, report: bool = False) -> Signals:
    """In a `report`, failures, doubts and conditions are the subject. Only an author who gave up has failed."""
    sentences = split(output)
    if not output.strip().startswith(("{", "[")) and all(_NOTHING(sentence.text) for sentence in sentences):
        return Signals(empty=True)
    prose = [sentence for sentence in sentences if sentence.kind == "prose"]
    evidence = _distinct(found for sentence in sentences for found in _evidence(sentence))
    gave_up = [sentence for sentence in prose if wording.GAVE_UP(sentence.words)]
    if report:
        return Signals(failure=_texts(s for s in gave_up if _FIRST_PERSON(s.words)), evidence=evidence)
    unfinished = [s for s in prose if wording.UNFINISHED(s.words) and not dependency(s.text)]
    failing = [sentence for sentence in reported_failures(sentences) if not _waits(sentence)]
    claims, runs = _texts(s for s in prose if wording.COMPLETION(s.words)), _passing_runs(sentences)
    troubled = filter(_hints_at_trouble, prose) if claims and not runs else ()
    doubting = [*filter(_doubts, sentences), *troubled, *_open_plans(prose)]
    failure = _texts([*gave_up, *unfinished, *failing])
    failed = set(failure)
    return Signals(
        completion=claims or runs,
        failure=failure,
        uncertainty=_texts(s for s in doubting if s.text not in failed),
        qualification=_distinct(filter(None, (dependency(s.text) for s in prose))),
        evidence=evidence,
    )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _texts(sentences: Iterable[Sentence]) -> tuple[str, ...]:
    return _distinct(sentence.text for sentence in sentences)


def _passing_runs(sentences: Sequence[Sentence]) -> tuple[str, ...]:
    return _texts(s for s in sentences if s.kind != "code" and tool_output.PASSED(s.text))


def _evidence(sentence: Sentence) -> list[str]:
    if sentence.kind == "code" or _CODE(sentence.text):
        return ["code"]
    found = [*tool_output.PASSED.everywhere(sentence.text), *_ARTEFACT.everywhere(sentence.text)]
    shows_code = sentence.kind == "log" and sentence.text.endswith((")", ";", "{", "}"))
    return [match[0] for match in found] or (["code"] if shows_code else [])


def _doubts(sentence: Sentence) -> bool:
    words = sentence.words
    if sentence.kind != "code" and tool_output.NOTHING_RAN(sentence.text):
        return True
    if wording.DOUBT(words) or (words.endswith("?") and not wording.COURTESY(words)):
        return True
    return bool(wording.RESERVATION(words)) and not dependency(sentence.text)


def _hints_at_trouble(sentence: Sentence) -> bool:
    clauses = filter(wording.TROUBLE, clauses_of(sentence.words))
    unexplained = any(not wording.COMPLETION(clause) and not wording.NO_TROUBLE(clause) for clause in clauses)
    return unexplained and not dependency(sentence.text)


def _open_plans(prose: Sequence[Sentence]) -> list[Sentence]:
    """Plans that no later sentence says were carried out."""
    for sentence in reversed(prose):
        if wording.PLANS(sentence.words) and not wording.COURTESY(sentence.words):
            return [sentence]
        if wording.COMPLETION(sentence.words) or tool_output.PASSED(sentence.text):
            break
    return []


def _waits(sentence: Sentence) -> bool:
    """A sentence such as "it will not work until X" names a dependency, and no failure."""
    return " will " in sentence.words and not tool_output.failures(sentence.text) and bool(dependency(sentence.text))
