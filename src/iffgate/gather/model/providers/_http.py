"""One POST of JSON, with a deadline, a size limit and bounded retries."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from iffgate.gather.model.call import TOO_LONG, Model, NoReply, timed_out
from iffgate.gather.model.redact import redact
from iffgate.util.text import count, decode, quoted

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5
MAX_REPLY_BYTES = 4 << 20

_OVERFLOW = r"(?i)context[ _](length|size|window)|prompt is too long|request_too_large"

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class _Response:
    status: int
    """0 where the connection failed."""
    headers: Mapping[str, str]
    body: bytes

    @property
    def overflowed(self) -> bool:
        return self.status == 413 or (self.status in (400, 500) and bool(re.search(_OVERFLOW, decode(self.body))))

    @property
    def worth_retrying(self) -> bool:
        return (self.status in (0, 408, 409, 429) or self.status >= 500) and not self.overflowed


def post(model: Model, url: str, body: Any, shape: type[Shape], headers: Mapping[str, str] | None = None) -> Shape:
    deadline = time.monotonic() + model.timeout
    for attempt in range(1, ATTEMPTS + 1):
        response = _before(deadline, model, url, body, headers or {})
        if response.status == 200:
            try:
                return shape.model_validate_json(response.body)
            except ValidationError:
                raise NoReply(f"the server's reply is not in the form of the {model.provider} protocol") from None
        if attempt == ATTEMPTS or not response.worth_retrying:
            break
        wait = max(_retry_after(response.headers), FIRST_WAIT_SECONDS * 2 ** (attempt - 1))
        if time.monotonic() + wait >= deadline:
            raise NoReply(f"{_cause(response, model)}, and the wait to try again is past the time limit")
        time.sleep(wait)
    raise NoReply(_cause(response, model) + (f", in {count(attempt, 'attempt')}" if attempt > 1 else ""))


def _before(deadline: float, model: Model, url: str, body: Any, headers: Mapping[str, str]) -> _Response:
    """The timeout of requests is for each read, which a server that drips bytes never reaches. Hence a thread."""
    outcome: SimpleQueue[_Response | Exception] = SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_exchange(model, url, body, headers))
        except requests.RequestException as error:
            outcome.put(_Response(0, {}, type(error).__name__.encode()))  # its message may quote a header
        except Exception as error:
            outcome.put(error)

    Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=max(deadline - time.monotonic(), 0))
    except Empty:
        raise NoReply(timed_out(model)) from None
    if isinstance(result, Exception):
        raise result
    return result


def _exchange(model: Model, url: str, body: Any, headers: Mapping[str, str]) -> _Response:
    def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Given as `auth`, so that requests takes no password from a .netrc file instead."""
        if model.key:
            request.headers["Authorization"] = f"Bearer {model.key}"
        return request

    with requests.post(
        url,
        json=body,
        headers={"User-Agent": "iffgate", **headers},
        auth=authorize,
        timeout=model.timeout + 1,
        allow_redirects=False,
        stream=True,
    ) as response:
        data = bytearray()
        for chunk in response.iter_content(1 << 16):
            data += chunk
            if len(data) > MAX_REPLY_BYTES:
                raise NoReply(f"the server's reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB")
        return _Response(response.status_code, response.headers, bytes(data))


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        date = parsedate_tz(value)
        return mktime_tz(date) - time.time() if date else 0
    except (ValueError, OverflowError):
        return 0


def _cause(response: _Response, model: Model) -> str:
    if response.status == 0:
        return f"{quoted(urlsplit(model.url).netloc)} could not be reached ({response.body.decode()})"
    if response.overflowed:
        return TOO_LONG
    if response.status == 401:  # the body tends to quote a part of the key
        return "the server refused the key (401)" if model.key else "the server wants a key (401)"
    if 300 <= response.status < 400:
        return f"the server answered with a redirect ({response.status}), which is never followed"
    message = redact(_message(response.body), model.key)
    return f"the server answered {response.status}" + (f" with {quoted(message, 200)}" if message.strip() else "")


def _message(body: bytes) -> str:
    try:
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return decode(body)
