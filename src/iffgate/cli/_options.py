"""Options that several commands share, so that each has one name and one meaning."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(readable=False)

base = click.option("--base", metavar="REF", help="The branch to merge into.  [default: the default branch]")
config = click.option(
    "--config", type=FILE, metavar="FILE", help="The policy.  [default: the one on the target branch]"
)
prove = click.option("--prove", is_flag=True, help="Also test the tests, on the base's code. Implies --run.")
challenge = click.option(
    "--challenge", is_flag=True, help="Have the model write tests to expose the change, and run them. Implies --prove."
)
challenge_tests = click.option(
    "--challenge-tests", type=FILE, metavar="FILE", help="Run these tests at the base and the head. Implies --prove."
)
model = click.option("--model", metavar="PROVIDER:NAME", help="Ask a model last: anthropic, openai, ollama or command.")
model_url = click.option("--model-url", metavar="URL", help="The address of the model's server.")


def output_format(*choices: str) -> Callable[[F], F]:
    """`--format`, passed as `output_format`. The first choice is the default."""
    return click.option(
        "--format", "output_format", type=click.Choice(choices), default=choices[0], help="What to print."
    )
