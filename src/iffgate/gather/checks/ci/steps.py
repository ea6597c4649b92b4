"""The steps of a GitHub job or of a composite action, as scripts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from iffgate.core.facts.settings import Excuse, Place, Purpose, Reach
from iffgate.gather.checks.catalogue import INTERPRETERS
from iffgate.gather.checks.ci.actions import command_of, may_check
from iffgate.gather.checks.ci.expressions import evaluate
from iffgate.gather.checks.ci.scope import Scope
from iffgate.gather.checks.formats import table, text_of
from iffgate.gather.checks.project import ProjectFiles, join
from iffgate.gather.checks.script import Script
from iffgate.gather.checks.shell_words import FAILS
from iffgate.gather.checks.telling_names import NAMES_A_CHECK, words_of
from iffgate.gather.checks.workflow import StepList, WorkflowStep
from iffgate.util.text import quoted

MAX_NESTING = 6

_CHECKING_STEP = re.compile(r"(?i)(run )?(the |all |unit |integration |e2e )?(tests?|specs|lint(er|ing)?|type.?check)")
_BUILDS = re.compile(r"^(build|compile)\b|^(\w+ ){1,3}build\b")
_ONLY_ASSISTS = re.compile(
    r"""(?x) \b( check\ ?out | set\ ?up | disk | install | prepare | (up|down)load | cache | report\w* | badges?
    | summary | comment | logs? | clean\w* | bench\w* | publish | push | deploy | debug\w*
    | codecov | coveralls | health\w* | migrations | server$
    | ^(start | stop | create | post | update | get | generate | save | send | skip | wait | configure | restore | set
       | notify | determine | detect | copy | show | print | list | dump | enable | add | extract | collect
       | commit | parse | convert | merge | combine | compute | calculate | lock | pin | use | remove | fix) )\b"""
)
_MAY_ONLY_LOOK = re.compile(r"\b(check (if|whether|for)|ensure|versions?|environment|results?|status)\b")
_MANAGES_ISSUES = re.compile("label|triage|stale|assign")
_EXPORT = re.compile(r"""(?m)echo +["']?(\w+)=([^\n>]*?)["']? *>> *["']?\$\{?GITHUB_ENV""")
_SECRET = re.compile(r"secrets\.(?<!\wsecrets\.)(\w+)")  # a pattern that starts with plain text is far faster
_OPTIONAL_SECRET = re.compile(r"(?i)GITHUB|^GH_|CODECOV|COVERALLS|CODACY|SONAR|CC_TEST|TURBO|NX_|CACHE|DEVELOCITY")


def secrets_in(data: Any) -> tuple[str, ...]:
    """Returns the secrets that a part of a workflow uses, without the tokens for uploads and caches."""
    return tuple(name for name in _SECRET.findall(str(data)) if not _OPTIONAL_SECRET.search(name))


@lru_cache(maxsize=4096)
def title_of(kind: str, name: str, script: str = "", in_checking_job: bool = False) -> str:
    """Returns how findings call a job or a step whose name says that it builds or checks. Otherwise empty."""
    words = words_of(name)
    if _ONLY_ASSISTS.search(words) or (_MAY_ONLY_LOOK.search(words) and not FAILS.search(script)):
        return ""
    checks = NAMES_A_CHECK.search(words) or (in_checking_job and words.startswith("run ")) or "example" in words
    return f"the {kind} {quoted(name, 60)}" if checks or _BUILDS.search(words) else ""


def _first_words(script: str) -> str:
    """Returns the program and its subcommands, which stand for the name of a step that has none."""
    return " ".join(takewhile(lambda word: word[0] not in "-|&;>$", script.split()[:3]))


@lru_cache(maxsize=4096)
def _step_title(job: str, name: str, action: str, run: str) -> str:
    if _MANAGES_ISSUES.search(job) or (_ONLY_ASSISTS.search(words_of(action)) and "build" not in action):
        return ""
    return title_of("step", name or action or _first_words(run), run, bool(NAMES_A_CHECK.search(words_of(job))))


def step_scripts(job: Scope, steps: Sequence[WorkflowStep], defaults: Mapping[str, Any]) -> Iterator[Script]:
    muted = job.script.muted
    has_stand_in = any(_runs_the_whole_suite(step, job) for step in steps)
    for index, step in enumerate(steps):
        job.script.project.count_command()
        title = _step_title(job.script.job, step.name, step.action, step.run)
        if not (title or step.run or step.action.startswith(("./", "actions/checkout")) or may_check(step.action)):
            continue  # Most steps only set up or upload, and a large matrix repeats them in each row.
        at = job.with_variables(step).noting(name=step.name, title=title, secrets=secrets_in(step.written))
        at = _as_after_a_push(at, step) if has_stand_in else at.under_condition_of(step)
        if step.keys[0] == "jobs":
            at = at.noting(index=index)
        if not _is_looked_at_later(step, steps[index + 1 :]):
            at = at.forgiving(step)
        keys = {**defaults, **step.data}
        folder = at.text(keys.get("working-directory") or step.inputs.get("working-directory"))
        named_for = (
            Purpose.UNKNOWN if _CHECKING_STEP.fullmatch(step.name) and not step.action.startswith("./") else None
        )
        at = at.changed(folder="" if "$" in folder else join("", folder), named_for=named_for)
        if run := at.text(step.run):
            yield from _run(at, step, run, text_of(keys.get("shell")))
            if at.script.reach is job.script.reach and (exported := _EXPORT.findall(run)):
                job = job.setting(dict(exported))
        elif step.action == "actions/checkout":
            job = _checked_out(job, step, muted)
        else:
            yield from _uses(at, step)


def _runs_the_whole_suite(step: WorkflowStep, job: Scope) -> bool:
    """On pull requests, iffgate's `run` action can stand in for the job's own test step."""
    if not step.action.lower().endswith("/iffgate/run") or step.input("whole-suite") != "true":
        return False
    return "continue-on-error" not in step.data and evaluate(step.data.get("if", True), job.contexts) is True


def _as_after_a_push(at: Scope, step: WorkflowStep) -> Scope:
    if not re.search(r"!\s*\(?\s*github\.event_name|github\.event_name\s*!=", step.condition):
        return at.under_condition_of(step)
    pushed = at.knowing(github={**at.contexts["github"], "event_name": "push"})
    return at.running(pushed.under_condition_of(step).script)


def _checked_out(job: Scope, step: WorkflowStep, muted: Excuse | None) -> Scope:
    repository = job.text(step.input("repository"))
    if repository not in ("", "${EXPRESSION}") and job.script.step:
        folder = join("", job.text(step.input("path")))
        return job.noting(other_checkouts=(*job.script.step.other_checkouts, folder))
    if step.inputs.keys() & {"repository", "path"}:
        return job
    if re.search(r"^(main|master|develop)$|base_ref|\.base\.(sha|ref)", ref := step.input("ref")):
        if job.script.reach is Reach.PULL_REQUEST:
            muted = muted or Excuse(f"the job checks out {quoted(ref)}, not the change", job.place(step, "with"))
    elif not ref and (event := job.contexts["github"]["event_name"]) in ("workflow_run", "pull_request_target"):
        reason = f"on `{event}`, a checkout with no `ref` takes the default branch, not the change"
        job = job.running(job.script.held(Reach.AFTER_MERGE, reason, job.place(step)))
    return job.changed(muted=muted)


def _is_looked_at_later(step: WorkflowStep, later: Sequence[WorkflowStep]) -> bool:
    """Tells whether a later step fails the job if this one failed."""
    if not step.text("id") or "continue-on-error" not in step.data:
        return False
    texts = (other.written for other in later if not other.data.get("continue-on-error"))
    outcome = f"steps.{step.text('id')}.outcome"
    return any(outcome in text and re.search(r"exit [1$]|setFailed|\bfalse\b|\btest ", text) for text in texts)


def _run(at: Scope, step: WorkflowStep, text: str, shell: str) -> Iterator[Script]:
    if shell.startswith(tuple(INTERPRETERS)):
        return
    first_line = step.line("run") + 1 if "\n" in text else step.line("run")
    yield at.script.then(
        text,
        Place(at.path, first_line),
        errexit="{0}" not in shell or bool(re.search(r" -\w*e", shell)),
        pipefail=shell in ("bash", "pwsh") or "pipefail" in shell,
    )


def _composite_actions(project: ProjectFiles, folder: str) -> list[tuple[str, Any, Sequence[WorkflowStep]]]:
    """Returns the path, the inputs and the steps of the action in a folder."""
    paths = (join("", f"{folder}/action.{suffix}") for suffix in ("yml", "yaml"))
    return [
        (path, table(document.data, "inputs"), StepList(table(document.data, "runs"), document, ("runs",)).steps)
        for path in paths
        if (document := project.document(path))
    ]


def _uses(at: Scope, step: WorkflowStep) -> Iterator[Script]:
    inputs, place = at.texts(step.inputs), at.place(step, "uses")
    if command := command_of(step.action, inputs):
        script = at.noting(action=step.action).script.then(command, place, errexit=True)
        if "retry" in step.action:
            script = script.retried(inputs.get("max_attempts") or inputs.get("attempt_limit") or 3, "attempts", place)
        if inputs.get("continue_on_error") == "true":
            script = script.but("`continue_on_error` is set", at.place(step, "with"))
        yield script
    elif step.action.startswith("./") and at.depth < MAX_NESTING:
        for path, declared, steps in at.script.project.cached(_composite_actions, step.action):
            yield from step_scripts(at.calling(step, path, declared), steps, {})
    elif at.script.step and at.script.step.title and not at.choose_rows:
        yield at.noting(action=step.action, inputs=inputs).script.then("", place)
