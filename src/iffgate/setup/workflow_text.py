"""Writes workflow data as YAML that looks as if a person had typed it."""

import re
from collections.abc import Mapping
from typing import Any

import yaml


class _Dumper(yaml.SafeDumper):
    """Indents lists under their key, writes scripts as blocks, and uses no aliases."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(data: object, versions: Mapping[str, str] | None = None) -> str:
    """`versions` gives the comment that follows an action which is pinned to a commit, such as `v7.0.1`."""
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=1000, allow_unicode=True)
    text = re.sub(r"uses: '(\S+ # \S+)'", r"uses: \1", text)  # our own pins hold their comment
    for action, version in (versions or {}).items():
        text = text.replace(f"uses: {action}\n", f"uses: {action} # {version}\n")
    return text


def version_comments(text: str) -> dict[str, str]:
    """Returns the comment after each `uses:` in a workflow's text."""
    return dict(re.findall(r"uses: *(\S+) +# *([^\r\n]*\S)", text))
