"""The workflows that users add to their repository, and the functions that fill them in."""

import json
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from textwrap import indent

from iffgate.github.workflows.names import escape

PLACEHOLDER = "OWNER/iffgate@v1"
"""The action's address in the templates."""

StepInputs = Mapping[str, str | Sequence[str]]
"""A step's `with:`. A sequence becomes one value a line."""


def gate_workflows(
    ci_workflows: Sequence[str],
    default_branch: str,
    inputs: StepInputs,
    *,
    action: str = PLACEHOLDER,
    ci_runs_on_every_push: bool = False,
) -> dict[str, str]:
    """Returns the gate's own workflow and its relay, by file name.

    `ci_workflows` are the plain names of the workflows that upload reports. If one of them runs on every push to every
    pull request, the relay need not wake the gate for a push, which saves a job each time.
    """
    gate = _filled(
        "iffgate.yml",
        action,
        CI_WORKFLOWS=", ".join(_scalar(escape(name)) for name in ci_workflows),
        DEFAULT_BRANCH=_scalar(escape(default_branch)),
        REPORTS=_with(inputs),
    )
    relay = _filled("iffgate-relay.yml", action)
    if ci_runs_on_every_push:
        relay = relay.replace("[opened, synchronize, ", "[opened, ")
    return {"iffgate.yml": gate, "iffgate-relay.yml": relay}


def challenge_workflow(model_inputs: StepInputs, job_keys: str, setup_steps: str, *, action: str = PLACEHOLDER) -> str:
    """Returns the workflow that proposes challenge tests and runs them.

    `job_keys` is YAML for the job that runs the tests: its `runs-on`, services and so on. `setup_steps` is the YAML
    list of the steps that check out the project and install its tools. Neither is indented.
    """
    values = {"MODEL": _with(model_inputs), "JOB": job_keys.rstrip(), "SETUP": setup_steps.rstrip()}
    return _filled("iffgate-challenge.yml", action, **values)


def _filled(template: str, action: str, **values: str) -> str:
    """Puts each value in place of `__NAME__`. Its further lines get the indentation of the placeholder."""
    text = (files(__name__) / template).read_text(encoding="utf-8")
    repository, _, version = action.partition("@")
    text = re.sub(r"OWNER/iffgate(/\w+)?@v1", lambda found: f"{repository}{found[1] or ''}@{version or 'v1'}", text)
    return re.sub(r"( *)__([A-Z_]+)__", lambda found: indent(values[found[2]], found[1]), text)


def _with(inputs: StepInputs) -> str:
    lines = []
    for name, value in inputs.items():
        if isinstance(value, str):
            lines.append(f"{name}: {_scalar(value)}")
        else:
            lines += [f"{name}: |", *(f"  {line}" for line in value)]
    return "\n".join(lines)


def _scalar(text: str) -> str:
    """Returns text as a YAML value, quoted unless it is plain words or a whole expression."""
    is_word = re.fullmatch(r"[A-Za-z][\w./ -]*(?<! )", text, re.ASCII)
    if (is_word and text.lower() not in ("true", "false", "null")) or re.fullmatch(r"\$\{\{ [\w.]+ \}\}", text):
        return text
    return json.dumps(text, ensure_ascii=False)
