"""What the server knows, as the JSON that GitHub gives."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

REPOSITORY = "acme/shop"
HOME = {"id": 1, "full_name": REPOSITORY, "default_branch": "main"}
FORK = {"id": 2, "full_name": "outsider/shop", "default_branch": "main"}
ACTIONS = "github-actions[bot]"
WRITE_ALL = frozenset({"statuses", "checks", "pull-requests"})


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


@dataclass(frozen=True)
class Token:
    login: str = ACTIONS
    writes: frozenset = WRITE_ALL


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


@dataclass
class State:
    clock: datetime = datetime(2026, 1, 1, tzinfo=UTC)
    last_id: int = 100
    tokens: dict = field(default_factory=dict)
    permissions: dict = field(
        default_factory=lambda: {"author": "write", "maintainer": "admin", "colleague": "write", "outsider": "read"}
    )
    teams: tuple = ("core",)
    items: dict = field(default_factory=dict)
    """Issues and pull requests, by repository and number. Keys that start with `_` are never served."""
    comments: list = field(default_factory=list)
    statuses: list = field(default_factory=list)
    check_runs: list = field(default_factory=list)
    runs: list = field(default_factory=list)
    artifacts: list = field(default_factory=list)
    review_requests: list = field(default_factory=list)
    rules: list = field(default_factory=list)
    protection: dict = field(default_factory=dict)

    def now(self):
        self.clock += timedelta(seconds=1)
        return self.clock.strftime("%Y-%m-%dT%H:%M:%SZ")

    def new(self, **fields):
        self.last_id += 1
        now = self.now()
        return {"id": self.last_id, "created_at": now, "updated_at": now, **fields}

    def item(self, number, repository=REPOSITORY):
        if (repository, int(number)) not in self.items:
            raise Refusal(404, "Not Found")
        return self.items[repository, int(number)]

    @property
    def pulls(self):
        return [item for (repository, _), item in self.items.items() if repository == REPOSITORY and "head" in item]

    def statuses_on(self, commit):
        """Newest first."""
        return [status for status in reversed(self.statuses) if status["_commit"] == commit]


def by_id(things, wanted):
    for thing in things:
        if thing["id"] == int(wanted):
            return thing
    raise Refusal(404, "Not Found")


def public(data):
    if isinstance(data, dict):
        return {key: public(value) for key, value in data.items() if not key.startswith("_")}
    return [public(item) for item in data] if isinstance(data, list) else data
