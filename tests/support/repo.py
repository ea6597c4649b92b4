"""A real git repository to make changes in."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from xml.sax.saxutils import quoteattr

from iffgate import check

# What `git init` writes. Starting git is most of what a small test costs, so `init` and `rev-parse` are spared.
_EMPTY_REPOSITORY = {
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/config": "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n",
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        for folder in ("objects/info", "objects/pack", "refs/heads", "refs/tags"):
            (self.path / ".git" / folder).mkdir(parents=True)
        self.write(_EMPTY_REPOSITORY)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are kept as they are, and None deletes the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head()

    def head(self):
        """The commit that is checked out."""
        try:
            ref = (self.path / ".git/HEAD").read_text(encoding="utf-8").removeprefix("ref: ").strip()
            return (self.path / ".git" / ref).read_text().strip()
        except OSError:
            return self.git("rev-parse", "HEAD")

    def change(self, before, after):
        """Commits `before` on main, and `after` on a branch called work."""
        self.commit(before)
        self.git("switch", "--quiet", "--create", "work")
        self.commit(after)
        return self

    def outside(self, name, content):
        """Writes a report, task or description beside the repository, and returns its path."""
        self.write({f"../{name}": content})
        return str(self.path.parent / name)

    def check(self, **arguments):
        return check(**{"base": "main", "folder": self.path, **arguments})

    def iffgate(self, *arguments, **options):
        return iffgate(*arguments, cwd=self.path, **options)


def iffgate(*arguments, **options):
    """Runs the real command in a process of its own."""
    command = [sys.executable, "-I", "-m", "iffgate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def junit(passed=(), failed=(), skipped=()):
    """A JUnit report of tests given as `group::name`."""
    bodies = ((passed, ""), (failed, '<failure message="wrong"/>'), (skipped, "<skipped/>"))
    cases = (
        f"<testcase classname={quoteattr(group)} name={quoteattr(name)}>{body}</testcase>"
        for ids, body in bodies
        for group, _, name in (test_id.partition("::") for test_id in ids)
    )
    return f"<testsuite>{''.join(cases)}</testsuite>"


def rules(result, criterion=None):
    """The findings of a result, or of one criterion, as `{rule: verdict}`; the worst where a rule has several."""
    findings = result.criterion(criterion).findings if criterion else result.findings
    return {finding.rule: finding.verdict.value for finding in reversed(findings)}
