"""What people and CI do on GitHub, and what they then see."""

import io
import os
import zipfile
from unittest.mock import patch

from tests.support.fake_github.server import Server
from tests.support.fake_github.state import FORK, HOME, REPOSITORY, user
from tests.support.repo import Repo


class GitHub:
    def __init__(self, folder, files):
        self.folder = folder
        self.origin = Repo(folder / REPOSITORY)
        self.server = Server(self.origin.path)
        self.commit("main", files)

    @property
    def state(self):
        return self.server.state

    def git(self, *arguments):
        """Git on GitHub's clock."""
        now = self.state.now()
        with patch.dict(os.environ, GIT_AUTHOR_DATE=now, GIT_COMMITTER_DATE=now):
            return self.origin.git(*arguments)

    def commit(self, branch, files, message="Change", start=None):
        if self.state.items or start or any(self.origin.path.glob(".git/refs/heads/*")):
            self.git("checkout", "--quiet", "-B", branch, start or branch)
        self.origin.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def merge_commit(self, base, head):
        tree = self.git("merge-tree", "--write-tree", base, head)
        return self.git("commit-tree", tree, "-p", base, "-p", head, "-m", "Merge")

    def issue(self, body="", by="maintainer", repository=REPOSITORY, **fields):
        number = len(self.state.items) + 1
        issue = self.state.new(number=number, title="A task", body=body, user=user(by), state="open", labels=[])
        issue |= {"_events": [], "_revisions": [(issue["created_at"], user(by), body)], **fields}
        self.state.items[repository, number] = issue
        return number

    def edit_issue(self, number, body, by):
        self.state.item(number)["body"] = body
        self.state.item(number)["_revisions"].append((self.state.now(), user(by), body))

    def pull(self, files, body=None, by="author", base="main", branch=None, fork=False, **fields):
        number = self.issue(body, by, draft=False, merged=False, merged_at=None)
        self.state.item(number).update(
            head={"ref": branch or f"work-{number}", "repo": FORK if fork else HOME},
            base={"ref": base, "repo": HOME},
            **{key: [] for key in ("requested_reviewers", "requested_teams", "_reviews", "_commits", "_replaced")},
            **{"_linked": [], **fields},
        )
        pull = PullRequest(self, number)
        pull.push(files, start=base)
        return pull

    def run(self, head, event, name="CI", jobs=None, artifacts=None, status="completed"):
        """A workflow run. `jobs` maps names to conclusions, and `artifacts` names to files or to a zip's bytes."""
        run = self.state.new(name=name, workflow_id=len(name), event=event, run_attempt=0, _jobs=[])
        run |= {"head_sha": head["sha"], "head_branch": head["ref"], "head_repository": head["repo"]}
        self.state.runs.append(run)
        return self.attempt(run, {"test": "success"} if jobs is None else jobs, artifacts, status)

    def attempt(self, run, jobs, artifacts=None, status="completed"):
        run["run_attempt"] += 1
        run["_jobs"] += [self.state.new(name=name, status="completed", conclusion=end) for name, end in jobs.items()]
        endings = set({job["name"]: job["conclusion"] for job in run["_jobs"]}.values())
        conclusion = "success" if endings <= {"success"} else "failure"
        run.update(status=status, conclusion=conclusion if status == "completed" else None, updated_at=self.state.now())
        for name, content in (artifacts or {}).items():
            data = content if isinstance(content, bytes) else zipped(content)
            fields = {"name": name, "size_in_bytes": len(data), "expired": False, "_zip": data, "_run": run["id"]}
            self.state.artifacts.append(self.state.new(**fields))
        return run

    def branch(self, name="main"):
        return {"ref": name, "sha": self.git("rev-parse", name), "repo": HOME}

    def status(self, commit, context="iffgate"):
        return next((status for status in self.state.statuses_on(commit) if status["context"] == context), {})


class PullRequest:
    def __init__(self, github, number):
        self.github, self.number = github, number

    @property
    def data(self):
        return self.github.state.item(self.number)

    @property
    def head(self):
        return self.data["head"]["sha"]

    @property
    def status(self):
        """The state of the status that a repository would require."""
        return self.github.status(self.head).get("state")

    @property
    def description(self):
        return self.github.status(self.head)["description"]

    @property
    def comments(self):
        """The bodies of what bots wrote."""
        own = (c for c in self.github.state.comments if c["_number"] == self.number)
        return [comment["body"] for comment in own if comment["user"]["type"] == "Bot"]

    @property
    def comment(self):
        (only,) = self.comments
        return only

    @property
    def check_run(self):
        return [run for run in self.github.state.check_runs if run["head_sha"] == self.head][-1]

    def push(self, files, message="Change", start=None):
        """With `start`, the branch is made anew from there, by force."""
        if start and self.data["_commits"]:
            self.data["_replaced"].append(self.data["_commits"][-1])
            self.data["_commits"] = []
        self.move_to(self.github.commit(f"pull-{self.number}", files, message, start))

    def update_branch(self):
        self.github.git("checkout", "--quiet", f"pull-{self.number}")
        self.github.git("merge", "--quiet", "--no-edit", self.data["base"]["ref"])
        self.move_to(self.github.git("rev-parse", "HEAD"))

    def move_to(self, commit):
        self.data["head"]["sha"] = commit
        self.data["_commits"].append((commit, self.github.state.now()))
        self.data["base"]["sha"] = self.github.git("rev-parse", self.data["base"]["ref"])
        self.merge_again()

    def merge_again(self):
        self.data["_merge"] = self.github.merge_commit(self.data["base"]["ref"], self.head)
        self.github.git("update-ref", f"refs/pull/{self.number}/merge", self.data["_merge"])

    def close(self, merged):
        self.data.update(state="closed", merged=merged, merged_at=self.github.state.now() if merged else None)

    def review(self, by, state="APPROVED"):
        review = self.github.state.new(user=user(by), state=state, commit_id=self.head)
        review["submitted_at"] = review["created_at"]
        self.data["_reviews"].append(review)
        self.data["requested_reviewers"] = [who for who in self.data["requested_reviewers"] if who["login"] != by]
        return review

    def say(self, by, body):
        self.github.state.comments.append(self.github.state.new(body=body, user=user(by), _number=self.number))
        return self.github.state.comments[-1]

    def label(self, name, by):
        self.data["labels"].append({"name": name})
        self.happen("labeled", by, label={"name": name})

    def dismiss(self, review):
        review["state"] = "DISMISSED"
        self.happen("review_dismissed", "colleague")

    def link(self, issue):
        """By hand, which sends no event to workflows."""
        self.data["_linked"].append(issue)
        self.happen("connected", "maintainer")

    def happen(self, event, by, **fields):
        self.data["_events"].append(self.github.state.new(event=event, actor=user(by), **fields))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()
