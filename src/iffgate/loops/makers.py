"""The maker: any command that reads a prompt on standard input and edits the files around it."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from iffgate.core.policy.model import Price
from iffgate.gather.model.prices import LIST_PRICES, price_of
from iffgate.loops.rounds import Spend
from iffgate.loops.usage import read_usage
from iffgate.util import process
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.text import one_line

ROUND_VARIABLE = "IFFGATE_ROUND"
MAX_OUTPUT_BYTES = 8 << 20


@dataclass(frozen=True)
class _Default:
    """Words that a preset adds, unless the user gives their first word or one of `replaced_by`."""

    words: tuple[str, ...]
    replaced_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Preset:
    defaults: tuple[_Default, ...]
    headless: tuple[str, ...]
    """With one of these, the user has written the whole command."""
    usual_model: str
    """Prices a maker that names no model."""
    budget_flag: str | None = None

    def arguments(self, given: Sequence[str], usd: float | None) -> list[str]:
        """Returns the words to put before the user's own. No flag is passed twice."""
        defaults = list(self.defaults)
        if self.budget_flag and usd is not None:
            defaults.append(_Default((self.budget_flag, f"{max(usd, 0.01):.2f}")))
        flags = {word.partition("=")[0] for word in given}
        kept = [default for default in defaults if flags.isdisjoint({default.words[0], *default.replaced_by})]
        return [word for default in kept for word in default.words]


# Each may edit the worktree and no more. Words after the name are passed on, to choose a model or allow tools.
PRESETS = {
    "claude": _Preset(
        (
            _Default(("--print",)),
            _Default(("--output-format", "json")),
            _Default(("--permission-mode", "acceptEdits"), ("--dangerously-skip-permissions",)),
        ),
        ("-p", "--print"),
        "anthropic:claude-opus-5-5",
        "--max-budget-usd",
    ),
    "codex": _Preset(
        (
            _Default(("exec",)),
            _Default(("--json",)),
            _Default(
                ("--sandbox", "workspace-write"),
                ("-s", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"),
            ),
        ),
        ("exec", "e"),
        "openai:gpt-6.2-sol",
    ),
}
_OWN_CREDENTIALS = r"\w+_API_KEY|(ANTHROPIC|CLAUDE_CODE|CODEX|OPENAI)_\w*TOKEN|AWS_BEARER_TOKEN_BEDROCK"
_INTERPRETER = r"(?:\S*/)?(?:python[\d.]*|node|(?:ba|z)?sh|ruby|perl)"


@dataclass(frozen=True)
class Made:
    output: str
    errors: str
    message: str
    """What it had to say, out of its JSON where it printed that."""
    spend: Spend
    problem: str
    cut_short: bool
    denied_tools: tuple[str, ...]

    @property
    def transcript(self) -> str:
        return "\n".join(filter(None, (self.output.rstrip(), self.errors.rstrip(), self.problem))) or "(nothing)"


class Maker:
    def __init__(self, command: str, home: Path, prices: Mapping[str, Price]) -> None:
        """`home` is where the user named the command: a script of theirs is found from there."""
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise UsageError(f"cannot read the maker {command!r}: {str(error).lower()}") from None
        if not self._words:
            raise UsageError(f"the maker is empty; give {', '.join(PRESETS)} or a command")
        self._command, self._home = command.strip(), home
        self.name = Path(self._words[0]).name
        self.priced_as, self.price = self._pricing(prices)

    def run(self, folder: Path, prompt: str, round: int, seconds: float, usd: float | None = None) -> Made:
        done = process.run(
            self._invocation(folder, usd),
            folder,
            seconds=seconds,
            stdin=prompt.encode(errors="replace"),
            environment=_environment() | {ROUND_VARIABLE: str(round), "PWD": str(folder)},
            merge_errors=False,
            limit=MAX_OUTPUT_BYTES,
        )
        usage = read_usage(done.output)
        problem = done.problem or one_line(usage.error)
        if not problem and done.exit_code:
            last_words = one_line((done.errors.strip() or done.output.strip()).rpartition("\n")[2])
            problem = ": ".join(filter(None, (f"it exited with {done.exit_code}", last_words)))
        spend = Spend(usage.tokens, usage.cost(self.price), done.seconds)
        message = done.output if usage.message is None else usage.message
        cut_short = done.timed_out or usage.out_of_budget
        return Made(done.output, done.errors, message, spend, problem, cut_short, usage.denied_tools)

    def _invocation(self, folder: Path, usd: float | None) -> str:
        name, *rest = self._words
        command = self._command
        preset = PRESETS.get(name)
        if preset and not set(rest) & set(preset.headless):
            return shlex.join((name, *preset.arguments(rest, usd))) + command.removeprefix(name)
        script = rest[0] if rest and re.fullmatch(_INTERPRETER, name) else name if "/" in name else ""
        if (self._home / script).is_file() and not (folder / script).exists():  # it is not committed
            as_typed = rf"(?<!\S)(['\"]?){re.escape(script)}\1(?!\S)"
            return re.sub(as_typed, lambda _: shlex.quote(str(self._home / script)), command, count=1)
        return command

    def _pricing(self, prices: Mapping[str, Price]) -> tuple[str, Price]:
        """Returns the model whose price counts against the budget, and that price."""
        named = re.findall(r"(?<!\S)(?:--model[= ]|-m )(\S+)", " ".join(self._words))
        if not named:
            usual = PRESETS.get(self.name, PRESETS["claude"]).usual_model
            return usual, prices.get(usual, LIST_PRICES[usual])
        for model in named:
            for name in (model, f"anthropic:{model}", f"openai:{model}"):
                if price := price_of(name, prices):
                    return name, price
        # A budget that counts too much stops early; one that counts too little does not hold.
        log.warning("%s has no listed price, so it counts as the dearest model; see `model.prices`", named[-1])
        return max(LIST_PRICES.items(), key=lambda listed: listed[1].output)


def _environment() -> dict[str, str]:
    """The maker gets every API key, since any of them may be for its model, and no token with which to push."""
    keys = {name: value for name, value in os.environ.items() if re.fullmatch(_OWN_CREDENTIALS, name)}
    environment = process.scrubbed_environment() | keys
    environment.pop("CLAUDECODE", None)  # a loop may be started from inside Claude Code; its maker is not nested in it
    return environment
