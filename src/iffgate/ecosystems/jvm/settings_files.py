"""A Gradle script, in Groovy or Kotlin, as its statements, each behind the names of the blocks around it."""

import re

_TOKENS = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[{};\n]|[^{};\n"'/]+|.""",
    re.DOTALL,
)


def statements(text: str) -> list[str]:
    """`test { filter { exclude 'a' } }` gives `test > filter > exclude 'a'`."""
    found, blocks, current = [], [], ""
    for token in _TOKENS.findall(text + "\n"):
        if token == "{":
            blocks.append(" ".join(current.split())[:200])
            current = ""
        elif token in ("}", ";") or (token == "\n" and not current.rstrip().endswith((",", "(", "[", "="))):
            if current.strip():
                found.append(" > ".join([*blocks[-8:], " ".join(current.split())[:1000]]))
            current = ""
            if token == "}" and blocks:
                blocks.pop()
        elif not token.startswith(("//", "/*")):
            current += token
    if blocks:
        raise ValueError("a block is never closed")
    return found


PARSERS = {r"\.(gradle|kts)$": statements}
