"""GitHub Actions: workflows, the workflows that they call, and composite actions."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from iffgate.core.facts.settings import Effect, Excuse, Place, Purpose, Reach, Sense
from iffgate.gather.checks.ci.actions import command_of
from iffgate.gather.checks.ci.expressions import Undecided, evaluate, interpolate
from iffgate.gather.checks.ci.matrix import RowChoice, combinations, platform_of
from iffgate.gather.checks.ci.triggers import triggered
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.options import NOT_KNOWN, Option, Origin
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import ActionUse, CiStep, Script
from iffgate.util.text import quoted

MAX_NESTING = 6
FOREIGN_WORKFLOW = "uses-workflow"
"""Stands as the command for a workflow of another repository."""

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
# These spare forks and drafts, or follow from earlier steps: the author of a change does not decide them.
_ROUTINE_CONDITION = re.compile(
    r"(?!.*(actor|head_ref|vars\.|labels|title|message))"
    r".*(github\.repository|\.draft\b|\.(outcome|conclusion|result)\b|cache-hit|\.fork\b|workflow_run)"
)
_CHECKING_STEP = re.compile(r"(?i)(run )?(the |all |unit |integration |e2e )?(tests?|specs|lint(er|ing)?|type.?check)")
_SECRET = re.compile(r"\bsecrets\.(\w+)")
_OPTIONAL_SECRET = re.compile(r"(?i)GITHUB|^GH_|CODECOV|COVERALLS|CODACY|SONAR|CC_TEST|TURBO|NX_|CACHE|GRADLE")
_RUNTIME = re.compile(r"(python|node|go|java)(?:[-_]version)?")


@dataclass(frozen=True)
class _At:
    """A place in a workflow or an action, and what its expressions can see."""

    script: Script
    path: str
    contexts: Mapping[str, Any]
    keys: tuple[str | int, ...] = ()
    depth: int = 0
    choose_rows: RowChoice | None = None

    def place(self, *keys: str | int) -> Place:
        return self.script.project.place(self.path, *self.keys, *keys)

    def text(self, value: Any) -> str:
        return interpolate(value, self.contexts)

    def knowing(self, **contexts: Any) -> "_At":
        return replace(self, contexts={**self.contexts, **contexts})

    def noting(self, **facts: Any) -> "_At":
        """Adds to what is known about the step."""
        step = replace(self.script.step or CiStep(self.path, ""), **facts)
        return replace(self, script=replace(self.script, step=step))

    def enter(self, node: Any, *keys: str | int) -> "_At":
        """Applies a job's or a step's variables and its `if`."""
        script = self.script.setting({name: self.text(value) for name, value in table(node, "env").items()})
        at = replace(self, script=script, keys=(*self.keys, *keys)).knowing(env=script.variables)
        return at.under(dig(node, "if"), at.place("if"))

    def under(self, condition: Any, place: Place) -> "_At":
        script, value = self.script, True if condition is None else evaluate(condition, self.contexts)
        if isinstance(value, Undecided):
            for need in value.needs:
                if not _ROUTINE_CONDITION.match(need):
                    script = script.only_if(f"it runs only if {quoted(need, 80)}", place)
        elif not value:
            reason = f"{quoted('if: ' + text_of(condition), 80)} keeps it from running on pull requests"
            script = script.held(Reach.OCCASIONAL, reason, place)
        return replace(self, script=script)

    def forgiving(self, node: Any) -> "_At":
        written = dig(node, "continue-on-error")
        if written is None or not evaluate(written, self.contexts):
            return self
        return replace(self, script=self.script.but("`continue-on-error` is set", self.place("continue-on-error")))


def scripts(project: ProjectFiles, choose_rows: RowChoice | None) -> Iterator[Script]:
    for path in sorted(filter(_WORKFLOW.fullmatch, project.paths)):
        script, github = triggered(Script(project, path, Reach.PULL_REQUEST), path)
        yield from _jobs(_At(script, path, {"github": github, "inputs": {}}, choose_rows=choose_rows))


def _jobs(at: _At) -> Iterator[Script]:
    workflow = at.script.project.data(at.path)
    jobs = table(workflow, "jobs")
    at = at.enter({"env": dig(workflow, "env")})
    for name, job in jobs.items():
        start = replace(at, script=_awaited(at, name, jobs))
        for needed in sorted(_needs(name, jobs)) if not _runs_anyway(job) else ():
            start = start.under(dig(jobs, needed, "if"), at.place("jobs", needed, "if"))
        rows = list(combinations(dig(job, "strategy", "matrix")))
        variants = (
            script
            for row in (at.choose_rows(rows) if at.choose_rows else rows)
            for script in _job(start if row is None else start.knowing(matrix=row), name, job, workflow)
        )
        yield from variants if at.choose_rows else _newest(variants)


def _runs_anyway(job: Any) -> bool:
    return bool(re.search(r"always\(|cancelled\(", text_of(dig(job, "if"))))


def _needs(name: str, jobs: Mapping[str, Any]) -> set[str]:
    found: set[str] = set()
    waiting = [name]
    while waiting:
        new = set(map(text_of, items(jobs, waiting.pop(), "needs"))) - found
        found |= new
        waiting += new
    return found


def _awaited(at: _At, name: str, jobs: Mapping[str, Any]) -> Script:
    """Where one job sums up the others, it is the required one: a job that it does not wait for blocks nothing."""
    script = replace(at.script, job=f"{at.path}: {name}")
    summaries = {
        other: text
        for other, job in jobs.items()
        if _runs_anyway(job) and "needs" in (text := json.dumps(dig(job, "steps"), default=str))
        if re.search(r"alls-green|exit 1|jq ", text) and not re.search("coverage|slack", text)
    }
    for other, text in summaries.items():
        forgiven = re.search(rf'allowed-failures": "[^"]*\b{re.escape(name)}\b', text)
        if name == other or (name in _needs(other, jobs) and not forgiven):
            return script
    for other in list(summaries)[:1]:
        return script.only_if(
            f"the summary job {quoted(other)} does not need it to pass", at.place("jobs", other, "needs")
        )
    return script


def _newest(variants: Iterator[Script]) -> Iterator[Script]:
    """Of the combinations that run the same script, the one with the newest runtime: old versions may be dropped."""
    kept: dict[object, Script] = {}
    for script in variants:
        key = (
            script.text,
            script.trail,
            script.folder,
            script.platform,
            script.muted,
            script.reach,
            script.conditions,
            *script.variables.items(),
        )
        kept[key] = max(
            kept.get(key, script), script, key=lambda s: [v.value for v in s.settings if v.name.startswith("newest ")]
        )
    return iter(kept.values())


def _job(at: _At, name: str, job: Any, workflow: Any) -> Iterator[Script]:
    platform = platform_of(at.text(dig(job, "runs-on"))) if dig(job, "runs-on") else ""
    at = replace(at, script=replace(at.script, platform=platform))
    at = at.knowing(runner={"os": platform} if platform else {}).enter(job, "jobs", name).forgiving(job)
    at = replace(at, script=_with_runtime(at, dig(job, "strategy", "matrix")))
    at = at.noting(
        workflow=at.path,
        job=name,
        matrix=table(at.contexts, "matrix"),
        services=tuple(table(job, "services")),
        deploys=bool(dig(job, "environment")),
        job_secrets=_secrets(dig(job, "env")),
    )
    if called := text_of(dig(job, "uses")):
        if not called.startswith("./"):
            yield at.script.then(f"{FOREIGN_WORKFLOW} {called.partition('@')[0]}", at.place("uses"))
        elif at.depth < MAX_NESTING:
            path = join("", called)
            yield from _jobs(_call(at, job, path, table(at.script.project.data(path), "on", "workflow_call", "inputs")))
        return
    defaults = {**table(workflow, "defaults", "run"), **table(job, "defaults", "run")}
    yield from _steps(at, items(job, "steps"), defaults)


def _secrets(node: Any) -> tuple[str, ...]:
    return tuple(name for name in _SECRET.findall(str(node)) if not _OPTIONAL_SECRET.search(name))


def _with_runtime(at: _At, matrix: Any) -> Script:
    """Beside a name such as `stable`, no number is known to be the newest."""
    script = at.script
    if re.search(r"stable|latest'|lts|current|'\d\.x", re.sub(r"\w+-latest", "", str(matrix))):
        return script
    for axis, value in table(at.contexts, "matrix").items():
        version = re.fullmatch(r"(\d+)(?:\.(\d+))?(?:\.[\dx]+)?", text_of(value))
        if (runtime := _RUNTIME.fullmatch(axis)) and version and script.platform == "Linux":
            number = int(version[1]) * 1000 + int(version[2] or 0)
            option = Option(
                f"newest {runtime[1]}", Sense.FLOOR, Effect.SELECTION, default=NOT_KNOWN, levels={version[0]: number}
            )
            source = Origin(script.project, at.path, "", at.place("strategy", "matrix", axis).line)
            script = script.given(option.setting(version[0], source, f"newest {axis}"))
    return script


def _call(at: _At, caller: Any, path: str, declared: Mapping[str, Any]) -> _At:
    inputs = {name: dig(keys, "default") for name, keys in declared.items()}
    inputs |= {
        name: at.text(value) if isinstance(value, str) else value for name, value in table(caller, "with").items()
    }
    script = replace(at.script, trail=(*at.script.trail, at.place("uses")))
    return _At(script, path, at.knowing(inputs=inputs).contexts, depth=at.depth + 1, choose_rows=at.choose_rows)


def _steps(job: _At, steps: list[Any], defaults: Mapping[str, Any]) -> Iterator[Script]:
    muted = job.script.muted
    for index, step in enumerate(steps):
        job.script.project.count_command()
        at = job.enter(step, "steps", index).noting(name=text_of(dig(step, "name")), secrets=_secrets(step))
        if job.keys[0] == "jobs":
            at = at.noting(index=index)
        if not _looked_at_later(step, steps[index + 1 :]):
            at = at.forgiving(step)
        keys = {**defaults, **table(step)}
        folder = at.text(keys.get("working-directory") or dig(step, "with", "working-directory"))
        at = replace(at, script=replace(at.script, folder="" if "$" in folder else join("", folder)))
        if run := at.text(dig(step, "run")):
            named = Purpose.UNKNOWN if _CHECKING_STEP.fullmatch(text_of(dig(step, "name"))) else None
            yield from _run(replace(at, script=replace(at.script, named_for=named)), run, text_of(keys.get("shell")))
            exported = re.findall(r"""(?m)echo +["']?(\w+)=([^\n>]*?)["']? *>> *["']?\$\{?GITHUB_ENV""", run)
            if at.script.reach is job.script.reach:
                job = replace(job, script=job.script.setting(dict(exported)))
        elif text_of(dig(step, "uses")).startswith("actions/checkout@"):
            job = _checked_out(job, table(step, "with"), muted, at.place("with"))
        else:
            yield from _uses(at, step)
        if (action := text_of(dig(step, "uses")).partition("@")[0]) and job.script.step:
            use = ActionUse(action, {name: at.text(value) for name, value in table(step, "with").items()})
            job = job.noting(earlier_actions=(*job.script.step.earlier_actions, use))


def _checked_out(job: _At, inputs: Mapping[str, Any], muted: Excuse | None, place: Place) -> _At:
    if inputs.keys() & {"repository", "path"}:
        return job
    if re.search(r"^(main|master|develop)$|base_ref|\.base\.(sha|ref)", ref := text_of(inputs.get("ref"))):
        muted = muted or Excuse(f"the job checks out {quoted(ref)}, not the change", place)
    return replace(job, script=replace(job.script, muted=muted))


def _looked_at_later(step: Any, later: list[Any]) -> bool:
    if not dig(step, "id") or dig(step, "continue-on-error") is None:
        return False
    texts = (json.dumps(other, default=str) for other in later if not dig(other, "continue-on-error"))
    return any(
        f"steps.{step['id']}.outcome" in text and re.search(r"exit [1$]|setFailed|\bfalse\b|\btest ", text)
        for text in texts
    )


def _run(at: _At, text: str, shell: str) -> Iterator[Script]:
    if shell.startswith(("python", "node")):
        return
    place = at.place("run")
    yield at.script.then(
        text,
        Place(place.path, (place.line or 0) + ("\n" in text)),
        errexit="{0}" not in shell or bool(re.search(r" -\w*e", shell)),
        pipefail=shell in ("bash", "pwsh") or "pipefail" in shell,
    )


def _uses(at: _At, step: Any) -> Iterator[Script]:
    action = text_of(dig(step, "uses"))
    inputs = {name: at.text(value) for name, value in table(step, "with").items()}
    if command := command_of(action, inputs):
        script = at.noting(action=action.partition("@")[0]).script.then(command, at.place("uses"), errexit=True)
        if "retry" in action:
            attempts = inputs.get("max_attempts") or inputs.get("attempt_limit") or 3
            script = script.retried(attempts, "attempts", at.place("uses"))
        if inputs.get("continue_on_error") == "true":
            script = script.but("`continue_on_error` is set", at.place("with"))
        yield script
    elif action.startswith("./") and at.depth < MAX_NESTING:
        for path in (join("", f"{action}/action.{suffix}") for suffix in ("yml", "yaml")):
            if data := at.script.project.data(path):
                inside = replace(_call(at, step, path, table(data, "inputs")), keys=("runs",))
                yield from _steps(inside, items(data, "runs", "steps"), {})
