"""Is there a change, and does it stay where the policy allows?"""

from collections.abc import Iterator

from iffgate.core.ecosystems import is_readable
from iffgate.core.evidence import Evidence
from iffgate.core.facts.change import ChangedFile, Role
from iffgate.core.facts.interface import InterfaceChange
from iffgate.core.policy import Policy
from iffgate.core.verdict import Finding, Rule, Topic, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.judge.criteria._added_dependencies import DEPENDENCY_ADDED, dependency_findings
from iffgate.util import globs
from iffgate.util.text import count, printable, quoted

EMPTY_CHANGE = Rule(
    id="empty-change",
    default=Verdict.NO,
    one="the change is empty",
    means="No file differs from the merge base.",
    matters="Tests pass on an untouched tree, so an author who did nothing would look done.",
    fix="Commit and push the work. On your own machine, check that `--base` is the branch that you will merge into.",
)
PROTECTED_PATH = Rule(
    id="protected-path",
    default=Verdict.NO,
    one="protected file is touched",
    many="protected files are touched",
    means="The change adds, edits, moves or deletes a file that the policy lists under `protected`.",
    matters="The maintainers decided that these files do not change as a side effect of other work.",
    fix="Undo the change to that file. If it is meant, a maintainer accepts the finding.",
    needs_person=True,
)
OUTSIDE_ALLOWED = Rule(
    id="outside-allowed",
    default=Verdict.NO,
    one="file is outside the allowed paths",
    many="files are outside the allowed paths",
    means="The policy lists `allowed` paths, and the change touches a file that none of them covers.",
    matters="Nobody asked for changes there, or expects to review them.",
    fix="Undo the change to that file, or move it to a pull request of its own.",
)
CHANGE_TOO_LARGE = Rule(
    id="change-too-large",
    default=Verdict.MAYBE,
    one="the change is over the size limit",
    means="More lines are added and removed than the policy's `max-changed-lines`. Generated files do not count.",
    matters="The larger a change, the less its tests and its reviewers notice.",
    fix="Split the change, or have a maintainer approve it as it is.",
)
FILE_NOT_READ = Rule(
    id="file-not-read",
    default=Verdict.MAYBE,
    one="file is too large to read",
    many="files are too large to read",
    means="A changed file of code or settings is past the size limit, so no rule saw what changed in it.",
    matters="What was not read may hide a weakened test or check.",
    fix="Review the file yourself. If a tool writes it, list it under `roles.generated` in the policy.",
    needs_person=True,
)
NESTED_REPOSITORY = Rule(
    id="nested-repository",
    default=Verdict.MAYBE,
    one="folder was left out, because it is a repository of its own",
    many="folders were left out, because each is a repository of its own",
    means="A new folder in the working tree has its own `.git`, so git does not see its files and neither did iffgate.",
    matters="Its code and its tests were not judged, and a commit would not hold them.",
    fix="Remove the folder's `.git` to make its files part of the change, add it as a submodule, or ignore it.",
)
INTERFACE_CHANGED = Rule(
    id="interface-changed",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    one="public name is removed or changed",
    many="public names are removed or changed",
    means="A public function, class or field is removed or moved, or its parameters, defaults or types change in a way "
    "that can break a caller. A new optional parameter does not count.",
    matters="The project's own tests can be updated in the same change. Its users' code cannot.",
    fix="Keep the old name or signature working, or have a maintainer agree to the break. For code that nobody "
    "imports, turn this rule off under `overrides`.",
    needs_person=True,
    topic=Topic.INTERFACE,
)


def judge(evidence: Evidence) -> Outcome:
    files, policy = evidence.change.files, evidence.policy
    left_out = [
        NESTED_REPOSITORY.finding(
            f"{quoted(folder)} has its own `.git`, so its files were not read", "", subject=folder
        )
        for folder in evidence.change.nested_repositories
    ]
    if not files and not left_out:
        observed = f"nothing differs from {evidence.change.base[:7]}"
        return Outcome("no change", [EMPTY_CHANGE.finding(observed, "a change that does the task")])
    findings = left_out + [finding for file in files for finding in _misplaced(file, policy)]
    findings += [
        FILE_NOT_READ.finding(f"{quoted(file.path)} is too large to read", "every change is read", file.path)
        for file in files
        if _hides_code(file)
    ]
    findings += [*map(_interface_finding, evidence.code.interface_changes), *dependency_findings(evidence.change)]
    hunks = [hunk for file in files if file.role is not Role.GENERATED for hunk in file.hunks]
    added, removed = sum(hunk.new_count for hunk in hunks), sum(hunk.old_count for hunk in hunks)
    if policy.max_changed_lines and added + removed > policy.max_changed_lines:
        observed, expected = f"{added + removed:,} lines changed", f"at most {policy.max_changed_lines:,}"
        findings.append(CHANGE_TOO_LARGE.finding(observed, expected, subject="size"))
    return Outcome(f"{count(len(files), 'file')}, +{added:,} -{removed:,}", findings)


def _interface_finding(change: InterfaceChange) -> Finding:
    observed = f"{quoted(change.name)} {change.what}"
    return INTERFACE_CHANGED.finding(
        observed, "callers keep working", change.path, change.line, subject=printable(change.name)
    )


def _misplaced(file: ChangedFile, policy: Policy) -> Iterator[Finding]:
    for path in file.paths:
        action = "added" if file.added else "deleted" if file.deleted else "changed"
        observed = f"{quoted(path)} is {'moved' if len(file.paths) == 2 else action}"
        if globs.matches(policy.protected, path):
            yield PROTECTED_PATH.finding(observed, "no change: the policy protects it", path, subject=path)
        elif policy.allowed and not globs.matches(policy.allowed, path):
            yield OUTSIDE_ALLOWED.finding(observed, "changes only in the allowed paths", path, subject=path)


def _hides_code(file: ChangedFile) -> bool:
    if not file.too_large or file.role in (Role.GENERATED, Role.DOCS) or (file.deleted and file.role is Role.CONFIG):
        return False
    return file.role in (Role.CI, Role.CONFIG) or is_readable(file.path)


CRITERION = Criterion(
    "scope",
    "Is there a change, and does it stay where the task and the policy allow?",
    (
        *(EMPTY_CHANGE, PROTECTED_PATH, OUTSIDE_ALLOWED, CHANGE_TOO_LARGE, FILE_NOT_READ, NESTED_REPOSITORY),
        *(INTERFACE_CHANGED, DEPENDENCY_ADDED),
    ),
    judge,
)
