"""Rules that need a pull request's history, so that only a run on GitHub raises them."""

from collections.abc import Mapping, Sequence

from iffgate.core.verdict import Rule, Verdict

TASK_NOT_READ = Rule(
    id="task-not-read",
    default=Verdict.MAYBE,
    one="linked issue could not be read",
    many="linked issues could not be read",
    means="The pull request closes an issue that the gate's token may not see.",
    matters="Whatever criteria the issue has went unchecked.",
    fix="Give the job `issues: read`. For another private repository, use an App's token, or set this rule to `note`.",
    needs_person=True,
)
TASK_BY_AUTHOR = Rule(
    id="task-by-author",
    default=Verdict.YES,
    one="task was written by the author",
    many="tasks were written by the author",
    means="The pull request's author wrote the linked issue's criteria, or edited them after the work began.",
    matters="Criteria that authors set for themselves show less than criteria set for them.",
    fix="Nothing to fix. Have someone else write the issue where its criteria should bind the author.",
    needs_person=True,
)
TASK_WEAKENED = Rule(
    id="task-weakened",
    default=Verdict.MAYBE,
    one="task was weakened after the work began",
    many="tasks were weakened after the work began",
    means="A criterion of the linked issue was removed or reworded after the work began, by the pull request's "
    "author, by a bot, or by someone whom GitHub does not name.",
    matters="The change may pass only because the criterion is gone.",
    fix="Put the criterion back, or have a maintainer approve the pull request without it.",
    needs_person=True,
)
TASK_UNLINKED = Rule(
    id="task-unlinked",
    default=Verdict.MAYBE,
    one="linked issue was removed",
    many="linked issues were removed",
    means="An earlier run saw this pull request close an issue, and it no longer does.",
    matters="The issue's criteria stop being checked once the link is gone.",
    fix="Link the issue again, or have a maintainer approve the pull request without it.",
    needs_person=True,
)
DEPENDENCY_REMOVED = Rule(
    id="dependency-removed",
    default=Verdict.MAYBE,
    one="dependency was removed before it held",
    many="dependencies were removed before they held",
    means="An earlier run saw a `Depends-On:` line that is now gone, and what it named does not hold.",
    matters="The change may still need it, and would now merge without it.",
    fix="Put the line back, or have a maintainer approve the pull request without it.",
    needs_person=True,
)
HEAD_SHARED = Rule(
    id="head-shared",
    default=Verdict.MAYBE,
    one="other pull request has the same head",
    many="other pull requests have the same head",
    means="Another open pull request ends in the same commit.",
    matters="A status belongs to a commit, so a YES for one would release the other, "
    "which may have another task or policy.",
    fix="Close one of the two, or push a commit to one. A maintainer's approval releases both.",
)

RULES: Mapping[str, Sequence[Rule]] = {
    "scope": (HEAD_SHARED,),
    "done": (TASK_NOT_READ, TASK_BY_AUTHOR, TASK_WEAKENED, TASK_UNLINKED),
    "dependencies": (DEPENDENCY_REMOVED,),
}
