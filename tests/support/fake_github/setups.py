"""The two ways to set the gate up, each as the runs that an event leads to."""

from importlib.resources import files

from tests.support.fake_github.state import HOME
from tests.support.repo import junit

PASSING = junit(passed=["cart::test_total"])
FAILING = junit(failed=["cart::test_total"])

PROJECT = {
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    ".github/CODEOWNERS": "* @maintainer\n",
    ".github/iffgate.yml": "overrides: [{paths: [billing/], rules: {protected-path: review}}]\nprotected: [billing/]\n",
}
PLAIN = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
DOUBTFUL = {"billing/rates.py": "RATE = 2\n"}
"""A change that the project's policy wants a person to see."""


def template(name):
    text = (files("iffgate.github") / "workflows" / name).read_text(encoding="utf-8")
    text = text.replace("__CI_WORKFLOWS__", '"CI", "Lint"').replace("__DEFAULT_BRANCH__", "main")
    return text.replace("__REPORTS__", 'tests: "reports*/junit.xml"')


class _Setup:
    def __init__(self, runner):
        self.runner, self.github = runner, runner.github

    def commented(self, pull, by, body):
        issue = {"number": pull.number, "pull_request": {}}
        return self.wake("issue_comment", {"action": "created", "issue": issue, "comment": pull.say(by, body)})

    def swept(self, event_name="schedule"):
        return self.wake(event_name, {"ref": "refs/heads/main"} if event_name == "push" else {})

    def queue(self, pull):
        """Puts a pull request in the merge queue, and returns the group."""
        base = self.github.git("rev-parse", "main")
        ref = f"refs/heads/gh-readonly-queue/main/pr-{pull.number}-{base}"
        head = self.github.merge_commit(base, pull.head)
        self.github.git("update-ref", ref, head)
        return {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}


class OneStep(_Setup):
    """A step at the end of the test job, and the follow-up workflow."""

    def tested(self, pull, report=PASSING, inputs=None, **variables):
        """`report` may be None, for a job that wrote none."""
        event = {"action": "synchronize", "pull_request": pull.data}
        return self._step("pull_request", event, pull.data["_merge"], report, inputs, **variables)

    def tested_main(self, report=PASSING):
        return self._step("push", {"ref": "refs/heads/main"}, self.github.git("rev-parse", "main"), report)

    def tested_queue(self, group, report=PASSING):
        return self._step("merge_group", {"merge_group": group}, group["head_sha"], report)

    def noticed(self, pull):
        """After a review."""
        return self.wake("pull_request_review", {"action": "submitted", "pull_request": pull.data})

    def wake(self, event_name, event):
        return self.runner.run(event_name, event)

    def _step(self, event_name, event, commit, report, inputs=None, **variables):
        checkout = self.runner.checkout(commit).write({} if report is None else {"junit.xml": report})
        inputs = {"tests": "junit.xml", **(inputs or {})}
        return self.runner.run(event_name, event, checkout.path, inputs, GITHUB_SHA=commit, **variables)


class Separate(_Setup):
    """CI uploads its reports, and the gate has a workflow of its own, which the relay wakes for reviews."""

    def __init__(self, runner, **inputs):
        super().__init__(runner)
        self.inputs = {"tests": "reports*/junit.xml", **inputs}

    def tested(self, pull, report=PASSING):
        return self.ended(self.ci_of(pull, report))

    def ci_of(self, pull, report=PASSING):
        """CI runs, and the gate hears nothing of it yet."""
        return self._ci(pull.data["head"], "pull_request", report)

    def tested_main(self, report=PASSING):
        return self.ended(self._ci(self.github.branch(), "push", report))

    def tested_queue(self, group, report=PASSING):
        head = {"sha": group["head_sha"], "ref": group["head_ref"].removeprefix("refs/heads/"), "repo": HOME}
        return self.ended(self._ci(head, "merge_group", report))

    def noticed(self, pull, event="pull_request_review"):
        relay = self.github.run(pull.data["head"], event, "iffgate relay: submitted approved", jobs={})
        return self.ended({**relay, "conclusion": "skipped"})

    def ended(self, run):
        return self.wake("workflow_run", {"action": "completed", "workflow_run": run})

    def wake(self, event_name, event):
        workflow = f"{HOME['full_name']}/.github/workflows/iffgate.yml@refs/heads/main"
        return self.runner.run(event_name, event, None, self.inputs, GITHUB_WORKFLOW_REF=workflow)

    def _ci(self, head, event, report):
        jobs = {"test": "failure" if "<failure" in (report or "") else "success"}
        return self.github.run(head, event, jobs=jobs, artifacts=report and {"reports": {"junit.xml": report}})
