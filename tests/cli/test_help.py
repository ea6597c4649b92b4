import re

import click

from iffgate.cli._group import iffgate


def test_the_help_leads_with_the_everyday_commands_and_leaves_none_out():
    context = click.Context(iffgate)
    listed = re.findall(r"(?m)^  (\w+)  ", iffgate.get_help(context))
    assert listed[:3] == ["check", "init", "replay"]
    assert sorted(listed) == iffgate.list_commands(context)
