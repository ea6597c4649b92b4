"""The rules of `lint`."""

from iffgate.core.verdict import Rule, Verdict

ERROR = Rule(
    id="lint-error",
    default=Verdict.NO,
    one="new lint error",
    many="new lint errors",
    means="A linter or type checker reports an error on a line that the change wrote, or about a name whose "
    "definition or last use the change removed. With `--base-lint`, "
    "it is any error that the base did not have, on whichever line.",
    matters="The project's own checks refuse this code.",
    fix="Fix what the message names. Do not suppress it.",
)
WARNING = Rule(
    id="lint-warning",
    default=Verdict.YES,
    one="new lint warning",
    many="new lint warnings",
    means="As `lint-error`, for what the tool calls a warning or less.",
    matters="Warnings are cheapest to fix while the code is fresh.",
    fix="Fix what the message names. It does not hold up the change.",
)
ELSEWHERE = Rule(
    id="lint-error-elsewhere",
    default=Verdict.YES,
    one="lint error is on an untouched line",
    many="lint errors are on untouched lines",
    means="There is an error on a line that the change did not write, and no report of the base says if it is new.",
    matters="It may be old, or the change may have caused it, as a new signature breaks a caller.",
    fix="Fix it if the change caused it. `--base-lint` tells new from old; a project that is always clean can "
    "set this rule to `block`.",
)
UNPLACED = Rule(
    id="lint-error-unplaced",
    default=Verdict.MAYBE,
    one="lint error cannot be traced to a line",
    many="lint errors cannot be traced to a line",
    means="An error names no file, as when a tool's settings are broken, or its path could mean a changed file "
    "and fits none or several, or it names a changed file and none of its lines.",
    matters="Nothing shows that it is not the change's doing.",
    fix="Fix the error. In a monorepo, write each package's report inside that package's folder.",
)
NO_EVIDENCE = Rule(
    id="lint-report-missing",
    default=Verdict.MAYBE,
    one="lint report is missing or unusable",
    many="lint reports are missing or unusable",
    means="A lint report that was named is absent, empty, cut off, past a limit or committed to git, "
    "or says that the tool did not finish.",
    matters="A linter that crashed reports no errors either.",
    fix="Have the lint step write its report, also when it fails. For a tool that prints nothing when all is well, "
    "put its name in the file's, as in `tsc.txt`.",
)
