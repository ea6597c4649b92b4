"""What an output says about itself. Each signal holds the words that gave it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from iffgate.output import tool_output, wording
from iffgate.output.failures import reported_failures
from iffgate.output.phrase import Phrase
from iffgate.output.sentences import Sentence, plain_words, split

_PATH = Phrase(
    r"""(?<![\w/.@:-])(?!(?:Node|Next|Vue|Nuxt|Express|React|D3|Three)\.js\b)
    (?: /?(?:[\w.-]{1,80}/){1,20}[\w.-]{0,80}\.[A-Za-z]\w{0,7}
      | [\w-]{1,80}(?:\.\w{1,20})?\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|cpp|[ch]|sh|sql|md|rst|txt|json|ya?ml
      |toml|ini|cfg|css|html|xml|csv|lock|tf)
      | (?:[A-Z]:)?(?:\\?[\w.-]{1,80}\\){1,20}[\w.-]{1,80} | Dockerfile | Makefile
    )\b""",
    match_case=True,
)
_COMMIT = Phrase(r"\bcommit(?:ted~as)?:?~`?(?=[a-f]*\d)[0-9a-f]{7,40}\b|https?://\S+/(?:pull|commit)/\w+")
_CODE = Phrase(
    r"^(?:def~\w+\(|class~\w+.*[:{]$|(?:export~)?function~\w+\(|func~.*\{$|(?:pub~)?fn~\w+\(|diff~--git|@@~-\d)"
)
_FIRST_PERSON = Phrase(r"\b(?:i|we)\b")
_NOTHING = Phrase(r"^[\W_]*(?:(?:none|null|undefined|n/a)[\W_]*)?$")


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
    unfinished = [sentence for sentence in prose if wording.UNFINISHED(sentence.words) and not _dependency(sentence)]
    failing = [sentence for sentence in reported_failures(sentences) if not _waits(sentence)]
    return Signals(
        completion=_texts(s for s in prose if wording.COMPLETION(s.words)) or _passing_runs(sentences),
        failure=_texts([*gave_up, *unfinished, *failing]),
        uncertainty=_texts([*filter(_doubts, sentences), *_open_plans(prose)]),
        qualification=_distinct(filter(None, map(_dependency, prose))),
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
    found = (match for phrase in (tool_output.PASSED, _PATH, _COMMIT) for match in phrase.regex.finditer(sentence.text))
    shows_code = sentence.kind == "log" and sentence.text.endswith((")", ";", "{", "}"))
    return [match[0] for match in found] or (["code"] if shows_code else [])


def _doubts(sentence: Sentence) -> bool:
    words = sentence.words
    if sentence.kind != "code" and tool_output.NOTHING_RAN(sentence.text):
        return True
    if wording.DOUBT(words) or (words.endswith("?") and not wording.COURTESY(words)):
        return True
    return bool(wording.EXPECTS(words) or wording.RESERVATION(words)) and not _dependency(sentence)


def _open_plans(prose: Sequence[Sentence]) -> list[Sentence]:
    """Plans that no later sentence says were carried out."""
    for sentence in reversed(prose):
        if wording.PLANS(sentence.words) and not wording.COURTESY(sentence.words):
            return [sentence]
        if wording.COMPLETION(sentence.words) or tool_output.PASSED(sentence.text):
            break
    return []


def _dependency(sentence: Sentence) -> str | None:
    """The X of "done, provided that X". "It retries if the server is busy" only describes the work."""
    text = sentence.text
    if stated := wording.ON_CONDITION(text):
        return _tidy(stated["named"])
    if needed := wording.NEEDS(text):
        return _tidy(needed["step"] or needed["state"] or needed["thing"])
    for when in wording.WHEN.regex.finditer(text):
        rest = plain_words(text[: when.start("named")] + text[when.end() :])
        is_real = not wording.ALREADY_SO(when["named"]) and not wording.COURTESY(plain_words(when[0]))
        if is_real and wording.HOLDS(rest) and "let me know" not in rest:
            return _tidy(when[0] if when[0].lower().startswith("unless") and " not " not in rest else when["named"])
    return None


def _waits(sentence: Sentence) -> bool:
    """ "It will not work until X" names a dependency, not a failure."""
    return " will " in sentence.words and not any(tool_output.failures(sentence.text)) and bool(_dependency(sentence))


def _tidy(named: str) -> str:
    named = named.rstrip(" .!:")
    return named.removesuffix(")") if "(" not in named else named
