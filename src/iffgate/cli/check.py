from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iffgate.cli import _options
from iffgate.render import FORMATS, show

if TYPE_CHECKING:
    from iffgate.core.evidence import Evidence


def _globs(flag: str, what: str) -> Callable[[_options.F], _options.F]:
    return click.option(flag, multiple=True, type=_options.FILE, metavar="GLOB", help=f"{what} Repeatable.")


@click.command("check")
@_options.base
@click.option("--head", metavar="REF", help="The commit to judge.  [default: the working tree]")
@_options.config
@_globs("--tests", "Test reports.")
@_globs("--lint", "Lint and type reports.")
@_globs("--coverage", "Coverage reports.")
@_globs("--base-tests", "Test reports of the base, to tell new from old.")
@_globs("--base-lint", "Lint reports of the base.")
@click.option("--task", type=_options.FILE, metavar="FILE", help="What was asked for, before the work.")
@click.option("--description", type=_options.FILE, metavar="FILE", help="What the author says of the change.")
@click.option("--run", is_flag=True, help="Run the project's own build, lint and tests.")
@_options.prove
@_options.challenge
@_options.challenge_tests
@click.option(
    "--propose-challenges", type=_options.FILE, metavar="FILE", help="Only save the model's tests; run nothing."
)
@click.option("--keep-going", is_flag=True, help="Go on running after a NO.")
@click.option("--whole-suite", is_flag=True, help="Run every test, not only the affected ones. Implies --run.")
@click.option("--save-evidence", type=_options.FILE, metavar="FILE", help="Keep what the runs showed.")
@click.option("--evidence", type=_options.FILE, metavar="FILE", help="Use saved runs in place of running.")
@_options.model
@_options.model_url
@_options.output_format(*FORMATS)
def command(output_format: str, save_evidence: str | None, **arguments: Any) -> int:
    """Judge a change: YES (exit 0), NO (1), MAYBE (3) or IFF (4)."""
    from iffgate.driver import check

    if save_evidence:
        arguments["on_evidence"] = lambda evidence: _save(evidence, Path(save_evidence))
    result = check(**arguments)
    if arguments["propose_challenges"]:
        return 0
    show(result, output_format)
    return result.verdict.exit_code


def _save(evidence: "Evidence", path: Path) -> None:
    """The job that reads the file asks its own model, so a model stage that was not reached here leaves no gap."""
    from iffgate.core.evidence import Stage
    from iffgate.gather.run.evidence_file import save_evidence

    pending = tuple(stage for stage in evidence.pending if stage is not Stage.MODEL)
    save_evidence(replace(evidence, pending=pending), path)
