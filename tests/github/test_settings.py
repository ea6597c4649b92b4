"""Code owners, agents, required statuses, and the files that users copy."""

import subprocess

import pytest

from iffgate.core.policy import Agents, Policy
from iffgate.github.client.models import Pull
from iffgate.github.client.protection import required_contexts
from iffgate.github.pull.agents import recognise
from iffgate.github.pull.codeowners import CodeOwners
from iffgate.util.errors import UsageError
from tests.support.fake_github.setups import template
from tests.support.fake_github.state import REPOSITORY, Token
from tests.support.tools import tool

OWNERS = """\
# Everything
*                @all
*.js             @js  # not @commented
docs/*           @docs
apps/            @apps
/build/logs/     @acme/ops
/apps/free
!*.md            @negated
[ab].py          @range
my\\ notes.txt    @spaced
"""


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("a.py", ("@all",)),
        ("web/app.js", ("@js",)),
        ("docs/start.md", ("@docs",)),
        ("docs/deep/more.md", ("@all",)),
        ("src/apps/x/y.js", ("@apps",)),
        ("build/logs/today/a.log", ("@acme/ops",)),
        ("x/build/logs/a.log", ("@all",)),
        ("apps/free/a.py", ()),
        ("my notes.txt", ("@spaced",)),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_last_matching_line_of_codeowners_wins(path, owners, line_end):
    assert CodeOwners(OWNERS.replace("\n", line_end)).of(path) == owners


@pytest.mark.parametrize(
    ("facts", "messages", "agent"),
    [
        ({"user": {"login": "Copilot"}}, "", "copilot"),
        ({"user": {"login": "devin-ai-integration[bot]"}}, "", "devin"),
        ({"branch": "codex/fix-total"}, "", "codex"),
        ({"body": "🤖 Generated with [Claude Code](https://example.com)"}, "", "claude"),
        ({}, "Fix\n\nCo-Authored-By: Cursor <cursoragent@cursor.com>\n", "cursor"),
        ({"labels": [{"name": "Robot"}]}, "", "agent"),
        ({"user": {"login": "dependabot[bot]"}, "branch": "cursor-fix", "body": "Mentions Claude."}, "", None),
    ],
)
def test_agents_are_recognised_by_their_traces(facts, messages, agent):
    branch = {"ref": facts.get("branch", "work"), "sha": "a" * 40}
    pull = Pull.model_validate({"number": 1, "head": branch, "base": branch, **facts})
    assert recognise(pull, Policy(agents=Agents(label="robot")), messages) == agent


def test_required_contexts_come_from_rulesets_and_branch_protection(github):
    def required(token="secret"):
        return required_contexts(token, REPOSITORY, f"{github.server.url}/api/v3")

    github.state.tokens["secret"] = Token("maintainer")
    assert required() == set()
    github.state.protection = {"enforcement_level": "everyone", "contexts": ["test"]}
    checks = {"required_status_checks": [{"context": "iffgate"}]}
    github.state.rules = [{"type": "deletion"}, {"type": "required_status_checks", "parameters": checks}]
    assert required() == {"test", "iffgate"}
    github.server.before = lambda request: "403" if "rules" in request else None
    assert required() == {"test"}
    with pytest.raises(UsageError, match="401, Bad credentials"):
        required("wrong")


@pytest.mark.parametrize(
    "linter", [["actionlint"], ["zizmor", "--offline", "--persona=pedantic", "--min-severity=medium"]]
)
def test_the_workflows_pass_the_linters(tmp_path, linter):
    names = ("iffgate.yml", "iffgate-relay.yml", "iffgate-follow-up.yml", "iffgate-sweep.yml")
    for name in names:
        (tmp_path / name).write_text(template(name))
    done = subprocess.run([tool(linter[0]), *linter[1:], *names], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
