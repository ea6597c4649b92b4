"""The rules' own explanations, for `iffgate explain` and the rule reference."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from iffgate.core.verdict import Rule, Verdict
from iffgate.judge.criteria import all_criteria
from iffgate.judge.gate import NOT_JUDGED

_LEVELS = {Verdict.NO: "block", Verdict.MAYBE: "review", Verdict.IFF: "wait", Verdict.YES: "note", None: "off"}


def groups() -> Iterator[tuple[str, str, Sequence[Rule]]]:
    """Yields each criterion's id, question and rules."""
    yield from ((criterion.id, criterion.asks, criterion.rules) for criterion in all_criteria())
    yield "any criterion", "Did every check run to its end?", [NOT_JUDGED]


def overview(only: str | None = None) -> str:
    """Lists every rule with its default level, or those of one criterion."""
    width = max(len(rule.id) for _, _, rules in groups() for rule in rules) + 2
    blocks = [
        "\n".join([f"{name}: {asks}", *(f"  {r.id:{width}}{_LEVELS[r.default]:8}{r.many or r.one}" for r in rules)])
        for name, asks, rules in groups()
        if only in (None, name)
    ]
    return "\n\n".join([*blocks, "More on one rule: iffgate explain RULE"])


def explanation(rule: Rule) -> str:
    """Returns what `iffgate explain RULE` prints."""
    verb, level = ("up", "review") if rule.default in (None, Verdict.YES) else ("down", "note")
    parts = {"What it means": rule.means, "Why it matters": rule.matters, "How to fix it": rule.fix}
    blocks = [
        f"{title}\n{fill(text, 90, initial_indent='  ', subsequent_indent='  ')}" for title, text in parts.items()
    ]
    policy = (
        f"How to turn it {verb}\n  In .github/iffgate.yml on the target branch, set block, review, note or off:\n\n"
        f"    rules:\n      {rule.id}: {level}"
    )
    return "\n\n".join([f"{rule.id} (default level: {_LEVELS[rule.default]}{_under_strict(rule)})", *blocks, policy])


def _under_strict(rule: Rule) -> str:
    return f"; at least {_LEVELS[rule.strict]} under `preset: strict`" if rule.strict else ""


def reference() -> str:
    """Returns the page docs/rules.md."""
    lines = [
        "# Rules",
        "",
        "<!-- Written by `./dev docs` from the rules' own text. -->",
        "",
        "Each rule has a default level: `block` gives NO, `review` MAYBE, `wait` IFF, and a `note` is only shown.",
        "The [policy](policy.md#levels) can set any rule to `block`, `review`, `note` or `off`, for all paths or some.",
        "`iffgate explain RULE` prints the same text.",
        "",
        "Criteria: " + ", ".join(f"[{name}](#{name.replace(' ', '-')})" for name, _, _ in groups()) + ".",
    ]
    for name, asks, rules in groups():
        lines += ["", f"## {name}", "", asks]
        for rule in rules:
            lines += [
                "",
                f"### {rule.id}",
                "",
                f"Default: **{_LEVELS[rule.default]}**{_under_strict(rule)}. {rule.means}",
                "",
            ]
            lines += [f"- *Why:* {rule.matters}", f"- *Fix:* {rule.fix}"]
    return "\n".join(lines) + "\n"
