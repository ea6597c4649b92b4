from pathlib import Path

import click

from iffgate.cli import _options
from iffgate.util.errors import UsageError

_PATH = click.Path(readable=False, path_type=Path)


@click.command("calibrate")
@click.argument("cases", metavar="[SET]", type=_PATH, required=False)
@_options.config
@_options.model
@_options.model_url
@click.option("--save", type=_PATH, metavar="FILE", help="Write this run's scores to a file.")
@click.option("--compare", "saved", type=_PATH, metavar="FILE", help="Exit 1 if this run is worse than a saved one.")
@_options.output_format("text", "json")
def command(
    cases: Path | None,
    config: str | None,
    model: str | None,
    model_url: str | None,
    save: Path | None,
    saved: Path | None,
    output_format: str,
) -> int:
    """Count the wrong verdicts on changes that you have labelled.

    SET is a folder of .case files, or one of them; the default is ./cases. With --model, the model's
    review alone is scored, and the default is the set that comes with iffgate.
    """
    from iffgate.measure.calibrate import MODEL_CASES, calibrate
    from iffgate.measure.calibrate_report import as_text, comparison_as_text
    from iffgate.measure.cases import read_set
    from iffgate.measure.policies import policy_file
    from iffgate.measure.runs import compare, read_run, to_json

    if model_url and not model:
        raise UsageError("--model-url needs --model")
    if save and (save.is_dir() or not save.parent.is_dir()):
        raise UsageError(f"cannot write {save}: name a file in a folder that exists")
    earlier = read_run(saved) if saved else None
    policy = policy_file(Path(config)) if config else None
    calibration = calibrate(read_set(cases or (MODEL_CASES if model else Path("cases"))), policy, model, model_url)
    print(to_json(calibration.run) if output_format == "json" else as_text(calibration), flush=True)
    if save:
        save.write_text(to_json(calibration.run) + "\n", encoding="utf-8")
    if earlier is None:
        return 0
    comparison = compare(earlier, calibration.run)
    click.echo("\n" + comparison_as_text(comparison), err=output_format == "json")
    return int(comparison.worse)
