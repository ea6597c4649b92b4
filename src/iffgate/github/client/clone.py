"""A scratch repository that borrows the checkout's objects and fetches the rest.

Nothing is checked out, and the job's own `.git` is neither written nor read for settings: the code under
test could have changed those, and files left there by the container's root would outlive the job.
"""

import base64
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from iffgate.github.client.action_job import ActionJob
from iffgate.util.git import GitError, Repository, Tree
from iffgate.util.log import log

_DEPTHS = (50, 1000, 2**31 - 1)
"""The last is git's word for the whole history."""
_FETCH_ATTEMPTS = 2


class HistoryMissing(Exception):
    """The commits to judge are neither in the checkout nor to be fetched."""


class TestMerge(NamedTuple):
    commit: str
    base: str
    made: datetime


class Clone:
    """The commits of the repository, for reading only. Use it in a `with` block."""

    def __init__(self, job: ActionJob, folder: Path) -> None:
        self._job, self._git_dir = job, folder
        self._remote: str | None = job.repository_url if job.variable("GITHUB_SERVER_URL") else None
        self._tips: dict[str, str] = {}
        self._failure = "there is no remote to fetch from"
        _git("init", "--quiet", "--bare", "--template=", str(folder))
        self._borrow(job.workspace)
        with self.opened_at(None):
            self.git = Repository(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.git.__exit__(*exception)

    @contextmanager
    def opened_at(self, work_tree: Path | None) -> Iterator[Path]:
        """Yields a folder at which a `Repository` has this clone's commits, and the files of `work_tree`."""
        folder = work_tree or self._git_dir
        with _environment({"GIT_DIR": str(self._git_dir), "GIT_WORK_TREE": str(folder)}):
            yield folder

    def tip(self, branch: str, known: str) -> str:
        """The branch's newest commit. Where the remote is out of reach, the newest that the checkout has."""
        if branch not in self._tips:
            ref = f"refs/remotes/origin/{branch}"
            depth = 1 if self._is_shallow or not self.git.find_commit(known) else None
            fetched = self._fetch(depth, f"+refs/heads/{branch}:{ref}")
            self._tips[branch] = self.git.commit(ref) if fetched else self._local_tip(branch, [ref, known])
        return self._tips[branch]

    def merge_base(self, target: str, head: str) -> str:
        """Returns the merge base, fetching more history until no nearer one can be hidden."""
        base = self._certain_base(target, head)
        for depth in _DEPTHS:
            if base or not self._fetch(depth, target, head):
                break
            base = self._certain_base(target, head)
        if not base:
            raise self._missing(f"the history of {head[:7]}")
        return base

    def merged_with(self, merge: str, head: str) -> TestMerge | None:
        """Returns the commit `merge` with its base, if it is GitHub's test merge of `head`."""
        if merge.startswith("refs/"):
            self._fetch(1 if self._is_shallow else None, f"+{merge}:{merge}")
        if not (commit := self.git.find_commit(merge)):
            return None
        # From the object itself: at depth 1, git says that a commit has no parents.
        header = [line.split() for line in self.git.text("cat-file", "commit", commit).partition("\n\n")[0].split("\n")]
        parents = [words[1] for words in header if words[:1] == ["parent"]]
        made = next(int(words[-2]) for words in header if words[:1] == ["committer"])
        return TestMerge(commit, parents[0], datetime.fromtimestamp(made, UTC)) if parents[1:] == [head] else None

    def tree(self, commit: str) -> Tree:
        if commit not in self._tips.values() and not self.git.find_commit(commit) and not self._fetch(1, commit):
            raise self._missing(commit[:7])
        return self.git.tree(commit)

    @property
    def _is_shallow(self) -> bool:
        return (self._git_dir / "shallow").exists()

    def _local_tip(self, branch: str, candidates: list[str]) -> str:
        pull = self._job.event.pull_request
        if pull and pull.base.ref == branch:
            merge = self.merged_with(self._job.variable("GITHUB_SHA"), pull.head.sha)
            if merge:
                candidates.append(merge.base)
        commits = list(filter(None, map(self.git.find_commit, candidates)))
        if not commits:
            raise self._missing(f"the branch {branch}")
        log.warning("the checkout's copy of %s is used, since %s", branch, self._failure)
        return self.git.text("merge-base", "--independent", *commits).split()[-1]

    def _certain_base(self, target: str, head: str) -> str | None:
        base = self.git.run("merge-base", target, head, exit_codes=(0, 1, 128)).decode().strip()
        if not base or not self._is_shallow:
            return base
        # A nearer common ancestor may hide behind any cut that lies above this one.
        cuts = set((self._git_dir / "shallow").read_text().split())
        return base if cuts.isdisjoint(self.git.text("rev-list", target, head, f"^{base}").split()) else None

    def _fetch(self, depth: int | None, *refs: str) -> bool:
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"]
        if depth:
            options.append(f"--depth={depth}")
        if not self._remote:
            return False
        for _ in range(_FETCH_ATTEMPTS):
            try:
                self.git.run(
                    "fetch", *options, "--end-of-options", self._remote, *refs, environment=_fetch_settings(self._job)
                )
            except GitError as error:
                self._failure = str(error)
            else:
                return True
        return False

    def _borrow(self, workspace: Path) -> None:
        """Takes the checkout's remote, objects and refs, where there is a checkout of this repository."""
        source = _git_dir_of(workspace)
        if source is None:
            return
        url = _git("config", "--file", str(source / "config"), "--get", "remote.origin.url")
        if url.startswith(f"{self._job.server_url}/") and not _is_same_address(url, self._job.repository_url):
            return  # a fork's checkout: its branches must not pass for ours
        if not url or (workspace / url).exists():
            self._remote = str(workspace / url) if url else None
        elif url.startswith(("http", "file:")):  # otherwise SSH, for which the container has no key
            self._remote = url
        if any(source.glob("objects/pack/*.promisor")):  # a partial clone has commits without their files
            return
        (self._git_dir / "objects/info/alternates").write_bytes(os.fsencode(source / "objects") + b"\n")
        for name in ("shallow", "packed-refs"):
            if (source / name).is_file():
                shutil.copy(source / name, self._git_dir)
        if (source / "refs").is_dir():
            shutil.copytree(source / "refs", self._git_dir / "refs", dirs_exist_ok=True)

    def _missing(self, what: str) -> HistoryMissing:
        fix = "give the job `contents: read`, or check out with `fetch-depth: 0`"
        return HistoryMissing(f"{what} is not in the checkout, and {self._failure}; {fix}")


def checked_out(workspace: Path) -> str:
    """The commit in the job's workspace. Empty if there is none."""
    return _git(f"--git-dir={workspace / '.git'}", "rev-parse", "--verify", "--quiet", "HEAD")


def _is_same_address(one: str, other: str) -> bool:
    return one.lower().rstrip("/").removesuffix(".git") == other.lower().removesuffix(".git")


def _git_dir_of(workspace: Path) -> Path | None:
    if not (workspace / ".git").exists():
        return None
    # Naming the folder spares `safe.directory`, which the container's root would need otherwise.
    found = _git(f"--git-dir={workspace / '.git'}", "rev-parse", "--path-format=absolute", "--git-common-dir")
    return Path(found) if found else None


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    return os.fsdecode(done.stdout).strip()


def _fetch_settings(job: ActionJob) -> dict[str, str]:
    """By environment, so that the token is in no command line; and for GitHub's own address only."""
    credentials = base64.b64encode(f"x-access-token:{job.inputs.github_token}".encode()).decode()
    settings = {
        f"http.{job.server_url}/.extraHeader": f"Authorization: Basic {credentials}",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": "120",
    }
    variables: dict[str, str] = {}
    for index, (key, value) in enumerate(settings.items(), job.number("GIT_CONFIG_COUNT")):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        variables["GIT_CONFIG_COUNT"] = str(index + 1)
    return variables


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
