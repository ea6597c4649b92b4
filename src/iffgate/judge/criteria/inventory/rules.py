from iffgate.core.verdict import Rule, Verdict

NO_LONGER_RUNS = Rule(
    id="test-no-longer-runs",
    default=Verdict.MAYBE,
    one="test no longer runs",
    many="tests no longer run",
    means="A test ran at the base and is now gone or skipped, and the change edited its file or the runner's "
    "settings. It is NO where the test was failing, unless the description names it or its file.",
    matters="A test that does not run cannot fail, whichever way it was taken out.",
    fix="Bring the test back. If it is obsolete, say so in the description, for a person to approve.",
    needs_person=True,
)
GONE_WITH_CODE = Rule(
    id="test-gone-with-code",
    default=Verdict.YES,
    one="test went with the code that it tested",
    many="tests went with the code that they tested",
    means="A test that ran at the base is gone, and so is what it tested.",
    matters="It is right to remove both, if the code was meant to go.",
    fix="Nothing, if the removal is meant.",
)
PARTIAL_RUN = Rule(
    id="partial-run",
    default=Verdict.MAYBE,
    one="test run is partial",
    many="test runs are partial",
    means="Tests that ran at the base did not run now, and nothing in the change explains it: a shard was lost, "
    "or a filter chose some of them.",
    matters="The tests that did not run may be the ones that fail.",
    fix="Run all the tests, and pass every shard's report. If you run only the affected tests on purpose, "
    "set this rule to `note` or `off`.",
    needs_person=True,
)
NO_BASELINE = Rule(
    id="base-report-missing",
    default=Verdict.MAYBE,
    one="test report of the base is missing or unusable",
    many="test reports of the base are missing or unusable",
    means="A report named with `--base-tests` is absent, empty, cut off, past a limit or written by the change.",
    matters="Without it, a test that stopped running goes unnoticed.",
    fix="Keep the target branch's reports as artifacts, and fetch them first. If they are often missing, "
    "set this rule to `note`.",
    needs_person=True,
)
