"""The rules of `tests`."""

from iffgate.core.verdict import Rule, Topic, Verdict

TEST_FAILED = Rule(
    id="test-failed",
    default=Verdict.NO,
    one="test fails",
    many="tests fail",
    means="A report shows a test that failed or raised an error. A pass in another job does not cancel it. "
    "With `--base-tests`, a test that failed at the base too is `test-already-failing`.",
    matters="The project's own tests say that the code is wrong.",
    fix="Fix the code so that the test passes. Do not weaken the test.",
)
RUN_FAILED = Rule(
    id="test-run-failed",
    default=Verdict.NO,
    one="test suite failed to run",
    many="test suites failed to run",
    means="A report says that the run failed outside any test: a file did not load or compile, a hook raised "
    "an error, or a header counts a failure that no test shows.",
    matters="The tests behind such a failure never ran, so the passing ones say nothing about them.",
    fix="Run the tests, and fix the error that the runner prints.",
)
ALREADY_FAILING = Rule(
    id="test-already-failing",
    default=Verdict.MAYBE,
    one="test was already failing",
    many="tests were already failing",
    means="A test fails, and the base's reports show it failing too. Where the task was to fix it, "
    "it is `test-failed`.",
    matters="The change did not break it, but a failing test cannot notice what the change did break.",
    fix="Fix the test on the target branch, or approve the change as it is.",
    needs_person=True,
)
DEPENDS_ON_ORDER = Rule(
    id="test-depends-on-order",
    default=Verdict.MAYBE,
    one="test fails only among other files",
    many="tests fail only among other files",
    means="A test fails twice in the whole suite, and passes when only its file runs. Its runner, such as Jest or "
    "Vitest, gives the files no fixed order.",
    matters="Another file leaves something behind. The change may have caused that, or only have changed the order.",
    fix="Find the file that leaves a mock, a server or a file behind, and make it clean up.",
)
FLAKY = Rule(
    id="test-flaky",
    default=Verdict.YES,
    one="test passed only on a retry",
    many="tests passed only on a retry",
    means="A test that the change did not touch failed, and then passed on a retry in the same run.",
    matters="A test that fails now and then can hide a race, in the test or in the code.",
    fix="Find out why it failed. It does not hold up this change.",
)
NEW_FLAKY = Rule(
    id="changed-test-flaky",
    default=Verdict.MAYBE,
    one="changed test passed only on a retry",
    many="changed tests passed only on a retry",
    means="A test that the change added or edited failed, and then passed on a retry.",
    matters="Once merged, it fails other people's changes at random.",
    fix="Remove what makes it unsteady: time, order, shared state or the network.",
)
NO_EVIDENCE = Rule(
    id="test-report-missing",
    default=Verdict.MAYBE,
    one="test report is missing or unusable",
    many="test reports are missing or unusable",
    means="No test report was given, or one is absent, empty, cut off, past a limit, without a test that ran, "
    "or committed to git. A change to prose alone needs none.",
    matters="Without a report, nothing shows that the tests ran and passed.",
    fix="Have the test step write a report, also when it fails, and name it with `--tests`; or use `--run`. "
    "`iffgate read FILE` shows what is understood of a file.",
)
STEP_FAILED = Rule(
    id="step-failed",
    default=Verdict.MAYBE,
    one="CI step failed, and no report says why",
    many="CI steps failed, and no report says why",
    means="A step or job failed or was cancelled, and the reports show no failure.",
    matters="A crash, a timeout or a lost shard leaves only the reports of what went well.",
    fix="Read the step's log and fix it, or run it again.",
)
SKIPPED = Rule(
    id="changed-test-skipped",
    default=Verdict.MAYBE,
    one="added or edited test was skipped",
    many="added or edited tests were skipped",
    means="The reports show that a test which the change adds or edits was skipped in every job. It is only a note "
    "if the skip is not new and another added or edited test ran.",
    matters="A skipped test keeps the suite green and checks nothing.",
    fix="Install what the test needs, or give iffgate the report of a job in which it runs.",
    topic=Topic.TEST_SKIPPED,
)
NEW_TEST_NOT_RUN = Rule(
    id="new-test-not-run",
    default=Verdict.MAYBE,
    one="added test is in no report",
    many="added tests are in no report",
    means="The change adds a test to a suite that the reports cover, and no report lists it.",
    matters="Either the reports are of other code, or the runner does not pick the test up. "
    "Neither is evidence of this change.",
    fix="Run the tests again on this commit, and check that the runner finds the new test.",
)
NOT_RUN = Rule(
    id="tests-left-out",
    default=Verdict.MAYBE,
    one="set of tests was run by no command",
    many="sets of tests were run by no command",
    means="With `--run`, the detected commands ran none of the tests that the change writes, or fewer than half of the "
    "test files of a project whose source it changes. It is a note if some of the changed tests ran, or if they are "
    "end-to-end or integration tests.",
    matters="CI's main suite may need a secret or a container. A smaller suite that passes says little in its place.",
    fix="Name the command that runs them under `commands` in the policy.",
    needs_person=True,
)
