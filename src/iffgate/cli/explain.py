import click

from iffgate.util.errors import UsageError
from iffgate.util.text import suggest


def _complete(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from iffgate.judge.gate import all_rules

    return [rule for rule in all_rules() if rule.startswith(start)]


@click.command("explain")
@click.argument("rule", required=False, shell_complete=_complete)
def command(rule: str | None) -> int:
    """List the rules, or explain one rule or criterion."""
    from iffgate.judge.gate import all_rules
    from iffgate.render import rules

    criteria = [name for name, _, _ in rules.groups()]
    if rule and rule in all_rules():
        print(rules.explanation(all_rules()[rule]))
    elif rule is None or rule in criteria:
        print(rules.overview(rule))
    else:
        raise UsageError(f"unknown rule {rule!r}{suggest(rule, [*all_rules(), *criteria])}")
    return 0
