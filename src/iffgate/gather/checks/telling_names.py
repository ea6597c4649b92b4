"""Settings that no table of options describes, and whose names say which way they loosen: `ignoreRules`, `--skip`."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.settings import Entry, Sense, Setting, SettingsEdit
from iffgate.core.roles import is_manifest
from iffgate.gather.checks import patterns
from iffgate.gather.checks.catalogue import CHECKERS
from iffgate.gather.checks.formats import Unreadable, items, parse, table, text_of
from iffgate.gather.checks.options import NOT_KNOWN, SEVERITIES, Option, Origin
from iffgate.gather.checks.project import ProjectFiles
from iffgate.util.text import split_words

MAX_SETTINGS_SIZE = 200_000

NAMES_A_CHECK = re.compile(
    rf"""(?x) \b( (?!latest|attest|health)\w*(test|lint|check)s? | (test|lint)(ing|ers?) | specs? | e2e | smoke
    | cov(erage)? | verif(y|ication) | validat(e|ion) | audit | scan\w* | security | vulnerabilit\w+ | mutation
    | ensure | enforce | dependency\ review | {"|".join(CHECKERS)} )(rc|ignore)?\b"""
)
"""Holds for the `words_of` a name."""

_LEAVES_OUT = r"\b(ignor|exclu(?!siv)|skip|omit|suppress|disabl|allow ?list|white ?list|except)\w*"
_OF_A_CHECK = r"\b(\w{0,3}tests?|specs?|e2e|integration|slow|flaky|lint\w*|checks?|fail\w*|errors?|warnings?|vulns?)\b"
_HARMLESS = re.compile(
    r"""(?x) \b( version | lib | update | cache | fast | install | format\w* | words? | links? | urls? | branches
    | lines | also | transform | watch | optimize\w* )\b | (?<!^ignore)\ pattern$"""
)
_LAX_SWITCH = re.compile(
    rf"^{_LEAVES_OUT}$|(?=.*{_LEAVES_OUT}).*{_OF_A_CHECK}|(allow|soft|no|never) fail|continue on|(warn|report) only"
    r"|^no (tests?|lint)$"
)
_STRICT_SWITCH = re.compile(
    rf"(fails?|halt|abort|break|error) (\w+ )?(on|if)\b|as errors?$|^(enabled|exit code|strict|enforce|fail)$"
    rf"|^(run|enable) .*{_OF_A_CHECK}"
)
_LIMIT = re.compile(r"\bmax\w* (\w+ )?(warnings|errors|failures|issues|violations)|(budget|tolerance|test retries)$")
_MINIMUM = re.compile(r"fail under|\bmin(imum)? .*(score|cov)|(mutation|cov(erage)?|strength) threshold$")
# Any other flag of this kind is a switch, and the word after it is no value: `--ignore-unknown src`.
_LIST_FLAG = re.compile(r"\w+( (rule|file|dir|path|test|id|vuln|check|package|tag|glob|pattern|re|regex)s?)?")
_PATH = re.compile(r"(?!@)(?=.*[/*.]|[a-z_]+$)[\w./*{},!@\[\]-]+")
_SETTINGS_FILE = re.compile(r"\.(jsonc?|toml|ya?ml|xml|ini|cfg|config\.\w+)$|^\.\w+(rc|ignore)$")
_ONLY_GROUP = ("configuration", "options", "settings", "tool")
_IDENTITIES = ("artifactId", "id", "name")


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """`failOnError` and `FAIL_ON_ERROR` are both `fail on error`."""
    return " ".join(split_words(name[:200]))


def setting_named(name: str, value: Any, source: Origin, owner: str = "") -> Iterator[Setting]:
    """Yields the setting if its name is a telling one. `owner` tells it apart from others of that name."""
    words, text = words_of(name), text_of(value).lower()
    key = f"{owner} {name}"
    if _HARMLESS.search(words):
        return
    if text.replace(".", "").isdecimal() and (_LIMIT.search(words) or _MINIMUM.search(words)):
        sense = Sense.CEILING if _LIMIT.search(words) else Sense.FLOOR
        yield Option(key, sense, default=0 if "retries" in words else NOT_KNOWN).setting(value, source, name)
    elif text in ("true", "false", "1", "0", "none", "off"):
        if _LAX_SWITCH.search(words):
            yield Option(key, Sense.CEILING).setting(value, source, name)
        elif text in ("false", "none", "off") and re.fullmatch(r"\w*(lint|check|test)s?|coverage|audit", words):
            yield Option(key, Sense.FLOOR, default=1, levels={"none": 0}).setting(value, source, name)
        elif _STRICT_SWITCH.search(words):
            # A switch is written down because it differs from the default.
            yield Option(key, Sense.FLOOR, default=text not in ("true", "1")).setting(value, source, name)
    elif re.search(_LEAVES_OUT, words) and not re.search(r"(file|path|ignores)$", words):
        yield _exemptions(Option(key, Sense.EXEMPTS).setting(value, source, name), words, source.folder)
    elif text in SEVERITIES and re.search(r"fail on|severity|audit level", words):
        yield Option(key, Sense.CEILING, default=NOT_KNOWN, levels=SEVERITIES).setting(value, source, name)
    elif words in ("severity", "scanners") and "," in text:
        yield Option(key, Sense.DEMANDS).setting(value, source, name)


def _exemptions(setting: Setting, words: str, folder: str) -> Setting:
    """Gives a pattern to the entries that are paths. A key such as `ignoreRules` holds none."""
    if not isinstance(setting.value, tuple) or re.search(r"rule|dependenc|check|code|tests?$", words):
        return setting
    texts = (entry.text for entry in setting.value)
    entries = (Entry(text, patterns.ignore(text, folder) if _PATH.fullmatch(text) else "") for text in texts)
    return replace(setting, value=tuple(entries))


def flag_settings(words: Sequence[str], source: Origin) -> Iterator[Setting]:
    """Reads `--name`, `--name=value` and `--name value`."""
    for word, following in zip(words, [*words[1:], "-"], strict=True):
        if word.startswith("-"):
            flag, equals, value = word.partition("=")
            has_value = following[:1].isdecimal() or (following[:1] != "-" and _LIST_FLAG.fullmatch(words_of(flag)))
            value = value if equals else following if has_value else "true"
            for setting in setting_named(re.sub("^-D", "", flag), value, source, words[0]):
                yield replace(setting, spelled=flag)


def settings_edit(file: ChangedFile, base: ProjectFiles, head: ProjectFiles) -> Iterator[SettingsEdit]:
    """Yields the edit if the file may hold a checker's settings. Only sections that both sides have are compared."""
    folder, name = posixpath.split(file.path)
    is_own = bool(NAMES_A_CHECK.search(words_of(name)))
    is_list = name.endswith("ignore")
    if file.role in (Role.CI, Role.TEST) or file.deleted or (file.added and not is_list):
        return
    if not _SETTINGS_FILE.search(name) or not (is_own or is_manifest(file.path)) or "compose" in name:
        return
    # Elsewhere, a file such as `security.yml` belongs to the program.
    is_in_place = file.role is Role.CONFIG or not folder or any(map(is_manifest, head.in_folder(folder)))
    if not is_in_place or max(len(file.old_text), len(file.new_text)) > MAX_SETTINGS_SIZE:
        return
    try:
        sides = [parse(file.path, text)[0] for text in (file.old_text, file.new_text)]
    except Unreadable:
        return
    old, new = (dict(_sections({"ignore": data} if is_list else data, ())) for data in sides)
    shared = [keys for keys in old if keys in new and not _HARMLESS.search(words_of(" ".join(keys)))]

    def settings(sections: Mapping[tuple[str, ...], Mapping[str, Any]], project: ProjectFiles) -> Iterator[Setting]:
        for keys in shared:
            source = Origin(project, file.path, folder, section=keys[-1:])
            of_a_checker = is_own or NAMES_A_CHECK.search(words_of(" ".join(keys)))
            for key, value in sections[keys].items():
                if of_a_checker or NAMES_A_CHECK.search(words_of(key)) or re.search("(?i)fail.?on|as.?error", key):
                    yield from setting_named(key, _leaves(value), source, " ".join(keys))

    before, after = tuple(settings(old, base)), tuple(settings(new, head))
    if before or after:
        yield SettingsEdit(file.path, before, after)


def _sections(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Mapping[str, Any]]]:
    """Yields each mapping with the keys that lead to it. One in a list is known by its name or its id."""
    own = dict(table(data))
    for group in _ONLY_GROUP:
        for inner in items(own.pop(group, None)):
            own |= table(inner)
    yield keys, own
    for key, value in own.items():
        for inner in items(value):
            if isinstance(inner, Mapping):
                identity = next((text_of(inner[name]) for name in _IDENTITIES if name in inner), key)
                yield from _sections(inner, (*keys, identity))


def _leaves(value: Any) -> Any:
    """Returns the plain values under a key, such as those of `<excludes><exclude>`. One alone is no list."""
    found = [leaf for each in items(value) for leaf in (_nested(each) if isinstance(each, Mapping) else [each])]
    return found[0] if len(found) == 1 else found


def _nested(entry: Mapping[str, Any]) -> list[Any]:
    return items(_leaves(entry["id"] if "id" in entry else list(entry.values())))
