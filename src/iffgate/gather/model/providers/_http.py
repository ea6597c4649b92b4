"""One POST of JSON, with a deadline, a size limit and bounded retries.

The reply is streamed, because routers drop a connection that is silent for the minutes that a long answer takes.
"""

import json
import re
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from iffgate.gather.model.call import TOO_LONG, Model, NoReply, timed_out
from iffgate.gather.model.redact import redact
from iffgate.util.records import record
from iffgate.util.text import count, decode, quoted

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 0.5
MAX_REPLY_BYTES = 16 << 20

_OVERFLOW = r"(?i)context[ _](length|size|window)|prompt is too long|request_too_large"

Shape = TypeVar("Shape", bound=BaseModel)
Join = Callable[[list[Any]], object]
"""Turns the events of a streamed reply into the reply that the server would have sent in one piece."""


@record
class _Response:
    status: int
    """0 where the connection failed."""
    headers: Mapping[str, str]
    body: bytes

    @property
    def overflowed(self) -> bool:
        return self.status == 413 or (self.status in (400, 500, 503) and bool(re.search(_OVERFLOW, decode(self.body))))

    @property
    def worth_retrying(self) -> bool:
        return (self.status in (0, 408, 409, 429) or self.status >= 500) and not self.overflowed


def post(
    model: Model,
    url: str,
    body: dict[str, Any],
    shape: type[Shape],
    join: Join,
    headers: Mapping[str, str] | None = None,
) -> Shape:
    """Returns the reply to a request. Raises NoReply. A server may ignore or refuse the wish for a stream."""
    deadline = time.monotonic() + model.timeout
    for attempt in range(1, ATTEMPTS + 1):
        response = _in_one_piece(_before(deadline, model, url, body, headers or {}), join)
        if response.status == 400 and body["stream"] and b"stream" in response.body:
            body = {key: value for key, value in body.items() if key != "stream_options"} | {"stream": False}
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


def _in_one_piece(response: _Response, join: Join) -> _Response:
    """Joins a stream of server-sent events or JSON lines. Any other response is returned as it is."""
    kind = response.headers.get("content-type", "")
    if response.status != 200 or not re.match("text/event-stream|application/x-ndjson", kind):
        return response
    lines = response.body.splitlines()
    if "event-stream" in kind:
        lines = [line.removeprefix(b"data:") for line in lines if line.startswith(b"data:")]
    try:
        events = [json.loads(line) for line in lines if line.strip() not in (b"", b"[DONE]")]
        if error := next((event for event in events if event.get("error")), None):
            return _Response(503, {}, json.dumps(error).encode())  # such as "overloaded", after the reply had begun
        return _Response(200, {}, json.dumps(join(events)).encode())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return _Response(0, {}, b"its reply broke off")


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
