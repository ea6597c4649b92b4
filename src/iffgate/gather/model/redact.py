"""Takes what looks like a secret out of text that is about to leave the machine, or be shown.

Only runs of token characters are ever replaced, so code cannot hide from the model by posing as a secret.
"""

import re
from collections.abc import Sequence

from iffgate.core.ecosystems import is_readable
from iffgate.util import globs

REDACTED = "[REDACTED]"

_SECRET_FILES = (
    *(".env", ".env.*", "*.env", "!*.example", "!*.sample", "!*.template", "!*.dist"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.tfstate", "id_rsa", "id_ecdsa", "id_ed25519"),
    *(".netrc", ".pgpass", ".pypirc", ".htpasswd", ".git-credentials", "credentials"),
)

_PREFIXED = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | (?:npm|hf)_[A-Za-z0-9]{30,}
      | pypi-Ag[\w-]{30,} | sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{10,} | whsec_\w{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,} | xox[a-z]-[\w-]{10,}
      | SG\.[\w-]{16,}\.[\w-]{16,} | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME = r"(?:passw(?:or)?d|pwd|passphrase|secret|token|credential|(?:api|access|private|account|signing)[_-]?key)"
_VALUE = r"[\w+/=.~!@#$%^&*?:-]"
# Each has the secret as its only group.
_IN_CONTEXT = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s/:@]{0,100}:([\w+=.~!%^&*-]{3,200})@",
        r"[\"'](django-insecure-[\w!@#$%^&*()=+-]{8,50})[\"']",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"(?i)\b(?:bearer|basic) (?=[\w+/=.~-]{0,200}[\d=])([\w+/=.~-]{16,})",
        # A quoted value, unless it is a name, an address, or the code between two strings.
        rf"(?i:{_NAME}(?:[_-]?(?:key|base|value))?)[\"']?\]?(?:: ?&?\w+)?\s{{0,20}}(?::=|=>|[:=])\s{{0,20}}"
        rf"[rb]?[\"'`](?![a-z]+(?:[_.:-][a-z]+)+[\"'`]|[A-Z_]+[\"'`]|https?:|[$/+.%])({_VALUE}{{8,}})[\"'`]",
        # A bare value that ends its line, as in YAML, INI and shell. It needs a digit to differ from code.
        rf"(?im:{_NAME}(?:[_-]?key)? ?[:=] ?(?=\S{{0,200}}\d)([\w+/=~!@#%^-]{{8,}}+)[ \t]*(?:\ \#.*)?$)",
    )
]
_RANDOM = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}={0,2}")
_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z ]{0,30}PRIVATE KEY")
_KEY_LINE = re.compile(r"""^([\s"'`#*/]*+)[A-Za-z0-9+/=]++(?=(?:\\n)?[\s"'`,;+\\]*+$)""")


def is_secret_file(path: str) -> bool:
    """Tells whether a file's name is that of a file of secrets. Code is none, even if its name starts with `.env.`."""
    return globs.matches(_SECRET_FILES, path.rpartition("/")[2]) and not is_readable(path)


def redact(text: str, key: str = "") -> str:
    """Returns the text without what looks like a secret. `key` is one secret that is known exactly."""
    text = without_key(text, key)
    text = _PREFIXED.sub(REDACTED, text)
    for pattern in _IN_CONTEXT:
        text = pattern.sub(_without_group, text)
    return _RANDOM.sub(lambda run: REDACTED if _looks_random(run[0]) else run[0], text)


def without_key(text: str, key: str) -> str:
    """Removes a known key. A very short one is left: it is a local server's placeholder, perhaps a common word."""
    return text.replace(key, REDACTED) if len(key) >= 8 else text


def without_private_keys(lines: Sequence[str]) -> list[str]:
    """Removes private keys. Give it a whole file, since an excerpt may show only the middle of a key."""
    kept, inside = [], False
    for line in lines:
        if "PRIVATE KEY" in line and (edges := _KEY_EDGE.findall(line)):
            inside = edges[-1] == "BEGIN"
            line = re.sub(r"(?<=\\n)[A-Za-z0-9+/=]+(?=\\[rn])", REDACTED, line)  # a key inside one string
        elif inside:
            line, found = _KEY_LINE.subn(rf"\1{REDACTED}", line)
            inside = bool(found) or not line.strip() or ": " in line  # blank lines and headers lie within
        kept.append(line)
    return kept


def _without_group(match: re.Match[str]) -> str:
    start, end = (edge - match.start() for edge in match.span(1))
    return match[0][:start] + REDACTED + match[0][end:]


def _looks_random(run: str) -> bool:
    """Base64 changes case at every other letter; names and paths do so once a word, and digests never."""
    changes = len(re.findall(r"[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]", run))
    return changes * 5 >= len(run) and not run.islower() and not run.isupper() and any(map(str.isdigit, run))
