from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iffgate.cli import _options
from iffgate.util.log import log

if TYPE_CHECKING:
    from iffgate.loops.harness.run import Harness
    from iffgate.loops.harness.state import State

REFUSED = 1


@click.group("harness")
def command() -> None:
    """Run a scheduled job whose output is staged, verified, and delivered only by a person."""


def _of_a_job(action: _options.F) -> _options.F:
    job = click.argument("job_file", metavar="JOB", type=_options.FILE)
    folder = click.option(
        "--state", "folder", metavar="FOLDER", help="Its state, report and log.  [default: .git/iffgate/harness/JOB]"
    )
    return job(folder(_options.output_format("text", "json")(action)))


@command.command()
@_of_a_job
@click.option("--now", is_flag=True, help="Do not wait until the next run is due.")
def run(now: bool, **job: Any) -> int:
    """Run the job once if it is due, then stage and verify its output."""
    return _act(lambda harness, state: harness.run(state, now), **job)


@command.command()
@_of_a_job
def status(**job: Any) -> int:
    """Show where the job stands."""
    return _act(None, **job)


@command.command()
@_of_a_job
@click.option("--again", is_flag=True, help="Deliver although an earlier try may have gone through.")
def deliver(again: bool, **job: Any) -> int:
    """Deliver output that passed, and is unaltered and fresh."""
    from iffgate.loops.harness.deliver import Refused, deliver

    try:
        return _act(lambda harness, state: deliver(harness, state, again), **job)
    except Refused as refusal:
        log.info("not delivered: %s", refusal)
        return REFUSED


@command.command()
@_of_a_job
def reset(**job: Any) -> int:
    """Drop the staged output and let a stopped job run again. The findings stay."""
    from iffgate.loops.harness.deliver import restarted

    return _act(lambda harness, state: harness.folder.save(restarted(state)), repair=True, **job)


def _act(
    action: "Callable[[Harness, State], State] | None",
    job_file: str,
    folder: str | None,
    output_format: str,
    repair: bool = False,
) -> int:
    from iffgate.loops.harness import report
    from iffgate.loops.harness.job import read_job
    from iffgate.loops.harness.run import Harness
    from iffgate.loops.harness.state import JobFolder
    from iffgate.util import files
    from iffgate.util.git import Repository

    job = read_job(Path(job_file))
    with Repository() as repository:
        name = Path(repository.relative(Path(job_file).absolute()) or Path(job_file).name).with_suffix("")
        home = JobFolder(Path(folder).absolute() if folder else repository.git_dir / "iffgate" / "harness" / name)
        harness = Harness(repository, job, home)
        with home.locked() if action else nullcontext():
            if repair:
                home.set_aside_if_damaged()
            try:
                if action:
                    action(harness, home.load())
            finally:
                state = home.load()
                text = report.render(harness, state, job_file)
                if action:
                    files.write_whole(home.path / "report.txt", f"{text}\n".encode())
    print(files.to_json(state) if output_format == "json" else text)
    return report.exit_code(state)
