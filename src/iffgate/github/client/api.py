"""GitHub's API through PyGithub's requester, with our own retries: PyGithub's would repeat a POST blindly."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, TypeVar
from urllib.parse import urljoin

import requests
from github import Auth, Github
from pydantic import BaseModel, ValidationError

from iffgate.util.text import one_line

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

PAGE_SIZE = 100
MAX_PAGES = 50
TIMEOUT_SECONDS = 30
PAUSES = (0.5, 2.0)
"""Seconds before the second and the third attempt."""
MAX_WAIT_SECONDS = 60
"""A rate limit that lasts longer fails the request."""


class ApiError(Exception):
    def __init__(self, request: str, status: int | None, message: str, wait: float | None = None) -> None:
        super().__init__(f"{request}: {status or 'no answer'}, {one_line(message, 200)}")
        self.status = status
        """None where the connection failed or the answer made no sense."""
        self.wait = wait
        """The seconds that a rate limit asks for."""

    @property
    def transient(self) -> bool:
        return self.status is None or self.wait is not None or (self.status >= 500 and self.status != 501)

    @property
    def absent(self) -> bool:
        return self.status in (404, 410, 501)

    @property
    def refused(self) -> bool:
        return self.status in (401, 403) and not self.transient


class TooLarge(Exception):
    pass


@contextmanager
def unless_absent() -> Iterator[None]:
    """Ends the `with` block quietly if GitHub answers that there is no such thing. Other failures are raised."""
    try:
        yield
    except ApiError as error:
        if not error.absent:
            raise


def if_offered(read: Callable[[], T]) -> T | None:
    """Reads something optional. Returns None where the server lacks it or the token may not see it."""
    try:
        return read()
    except ApiError as error:
        if error.transient:
            raise
        return None


class Api:
    """The requests that the gate makes. A path with no leading slash is relative to the repository."""

    def __init__(self, url: str, token: str, repository: str) -> None:
        self.failures: list[ApiError] = []
        """The reads that GitHub failed or refused, even where the caller went on without them."""
        self._token = token
        self._repository = repository
        self._requester = Github(
            auth=Auth.Token(token),
            base_url=url.rstrip("/"),
            user_agent="iffgate",
            timeout=TIMEOUT_SECONDS,
            retry=0,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def get(self, model: type[M], path: str, **query: object) -> M:
        return _parsed(model, self._read(partial(self._once, "GET", path, query))[1], path)

    def each(self, model: type[M], path: str, key: str | None = None, **query: object) -> Iterator[M]:
        """The items of a list, page by page. `key` names the list where the answer is an object."""
        for page in range(1, MAX_PAGES + 1):
            paged = {**query, "per_page": PAGE_SIZE, "page": page}
            headers, data = self._read(partial(self._once, "GET", path, paged))
            items = data.get(key) if isinstance(data, dict) else data
            if not isinstance(items, list):
                raise ApiError(f"GET {path}", None, "the answer is not a list")
            yield from (_parsed(model, item, path) for item in items)
            if 'rel="next"' not in headers.get("link", ""):
                return
        raise ApiError(f"GET {path}", None, f"the list is longer than the limit of {MAX_PAGES} pages")

    def graphql(self, query: str, variables: Mapping[str, object]) -> dict[str, Any]:
        """The answer's `data`, which may be partial, and its `errors`."""
        return self._read(partial(self._graphql_once, {"query": query, "variables": variables}))

    def send(self, verb: str, path: str, body: object = None, *, repeatable: bool = True) -> None:
        """A write. One that is not `repeatable` is sent again only if GitHub turned it away."""
        _retried(partial(self._once, verb, path, None, body), only_if_limited=not repeatable)

    def create(self, model: type[M], path: str, body: object, find: Callable[[], M | None]) -> M:
        """A POST that must happen once. After a failure, `find` tells whether it went through all the same."""
        sent = False

        def attempt() -> M:
            nonlocal sent
            if sent and (found := find()):
                return found
            sent = True
            return _parsed(model, self._once("POST", path, None, body)[1], path)

        return _retried(attempt)

    def download(self, path: str, file: IO[bytes], limit: int) -> None:
        """Raises TooLarge past `limit` bytes. PyGithub would hold the whole file in memory, as text."""
        _retried(partial(self._download_once, path, file, limit))

    def _read(self, attempt: Callable[[], T]) -> T:
        try:
            return _retried(attempt)
        except ApiError as error:
            if not error.absent:
                self.failures.append(error)
            raise

    def _address(self, path: str) -> str:
        return path if path.startswith(("/", "http")) else f"/repos/{self._repository}/{path}".rstrip("/")

    def _once(
        self, verb: str, path: str, query: Mapping[str, object] | None, body: object = None
    ) -> tuple[Mapping[str, str], Any]:
        request = f"{verb} {path}"
        try:
            status, headers, text = self._requester.requestJson(
                verb, self._address(path), dict(query or {}), None, body
            )
        except (requests.RequestException, RuntimeError) as error:
            raise ApiError(request, None, type(error).__name__) from None
        if status >= 300:
            raise self._failure(request, status, headers, text)
        try:
            return headers, json.loads(text or "{}")
        except ValueError:
            raise ApiError(request, None, "the answer is not JSON") from None

    def _graphql_once(self, body: object) -> dict[str, Any]:
        headers, answer = self._once("POST", self._requester.graphql_url, None, body)
        if not isinstance(answer, dict):
            return {}
        errors = json.dumps(answer.get("errors"))
        # GraphQL reports both of these with status 200.
        if "RATE_LIMIT" in errors:
            raise self._failure("POST graphql", 429, headers, errors)
        if "Something went wrong" in errors:
            raise self._failure("POST graphql", 502, headers, errors)
        return answer

    def _download_once(self, path: str, file: IO[bytes], limit: int) -> None:
        url = self._requester.base_url + self._address(path)
        get = partial(requests.get, stream=True, timeout=TIMEOUT_SECONDS)
        try:
            answer = get(url, headers={"Authorization": f"token {self._token}"}, allow_redirects=False)
            if answer.is_redirect:  # to a signed address, which must not see the token
                answer.close()
                answer = get(urljoin(url, answer.headers["location"]))
            with answer:
                if not answer.ok:
                    raise self._failure(f"GET {path}", answer.status_code, answer.headers, answer.text)
                file.seek(0)
                file.truncate()
                for chunk in answer.iter_content(1 << 20):
                    if file.tell() + len(chunk) > limit:
                        raise TooLarge
                    file.write(chunk)
        except requests.RequestException as error:
            raise ApiError(f"GET {path}", None, type(error).__name__) from None

    def _failure(self, request: str, status: int, headers: Mapping[str, str], text: str) -> ApiError:
        try:
            message = str(json.loads(text)["message"])
        except (ValueError, LookupError, TypeError):
            message = text
        return ApiError(request, status, message.replace(self._token, "***"), _wait(status, headers, message))


def _wait(status: int, headers: Mapping[str, str], message: str) -> float | None:
    """How long a rate limit asks us to wait; None if this is no rate limit."""
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdigit():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdigit():
        return max(int(reset) - time.time(), 0)
    return MAX_WAIT_SECONDS if status == 429 or "rate limit" in message.lower() else None


def _retried(attempt: Callable[[], T], only_if_limited: bool = False) -> T:
    for pause in PAUSES:
        try:
            return attempt()
        except ApiError as error:
            wait = pause if error.wait is None else error.wait
            if not error.transient or wait > MAX_WAIT_SECONDS or (only_if_limited and error.wait is None):
                raise
        time.sleep(wait)
    return attempt()


def _parsed(model: type[M], data: object, path: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise ApiError(path, None, f"the answer has no usable {where or 'content'}") from None
