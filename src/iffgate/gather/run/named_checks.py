"""The policy's checks of a file against a JSON Schema, and of an endpoint's answer."""

import json
import socket
import time
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from iffgate.core.policy.commands import Command
from iffgate.gather.run.executor import Attempt, Executor
from iffgate.gather.run.project_command import ProjectCommand
from iffgate.gather.run.worktree import State
from iffgate.util import process
from iffgate.util.errors import UsageError
from iffgate.util.log import log
from iffgate.util.text import decode, one_line, printable, quoted

if TYPE_CHECKING:
    from requests import Response

MAX_CHECKED_BYTES = 8 << 20
_SHOWN_ERRORS = 10
_POLL_SECONDS = 0.05
_NOT_READY_YET = (502, 503)


def run_check(executor: Executor, command: ProjectCommand, state: State) -> Attempt | None:
    """Runs a check of a file or of an endpoint. Returns None for any other command."""
    if command.named and command.named.file:
        return _check_file(executor, command, command.named, state)
    return _check_endpoint(executor, command, command.named, state) if command.named and command.named.url else None


def _check_file(executor: Executor, command: ProjectCommand, check: Command, state: State) -> Attempt:
    written = executor.run(command, state) if check.run else executor.prepare(command, state)
    if written and written.exit_code != 0:
        return written
    name = command.path(check.file or "")
    file = executor.place.tree / name
    if not file.is_file() or not file.resolve().is_relative_to(executor.place.tree):
        return _failed(f"there is no file {quoted(name)}")
    if file.stat().st_size > MAX_CHECKED_BYTES:
        return Attempt(None, problem=f"{quoted(name)} is larger than the limit of {MAX_CHECKED_BYTES >> 20} MiB")
    return _against_schema(executor, command.path(check.schema or ""), name, decode(file.read_bytes()))


def _check_endpoint(executor: Executor, command: ProjectCommand, check: Command, state: State) -> Attempt:
    log.info(f"running {command.name} {state.label}".rstrip())
    if failed := executor.prepare(command, state):
        return failed
    port = str(_free_port())
    url, deadline = (check.url or "").replace("{port}", port), time.monotonic() + command.seconds
    if _request(url, 1) is not None:
        return Attempt(None, problem=f"something answers at {quoted(url)} before the server is started")
    environment = executor.environment(command) | ({"PORT": port} if url != check.url else {})
    with process.started(
        command.line.replace("{port}", port), executor.place.tree / command.folder, environment=environment
    ) as server:
        answer = None
        while server.running and (left := deadline - time.monotonic()) > 0:
            answer = _request(url, left) or answer
            if answer and (answer[0] == check.status or answer[0] not in _NOT_READY_YET):
                break
            time.sleep(_POLL_SECONDS)
        exited = not server.running
        ended = executor.concluded(server.finish(None if exited else 0))
    if answer:
        return _judged_answer(executor, command, check, *answer)
    if not exited:
        return replace(ended, problem=f"{quoted(check.url or '')} did not answer in {command.seconds:g} s")
    if ended.exit_code == 0:
        return replace(ended, exit_code=None, problem="its command ended, and must stay in the foreground")
    return ended if ended.problem else replace(ended, failure="the server stopped before it answered")


def _judged_answer(executor: Executor, command: ProjectCommand, check: Command, status: int, body: str) -> Attempt:
    url = quoted(check.url or "")
    if status != check.status:
        return _failed(f"{url} answers with status {status}, not {check.status}", body[:2000])
    if missing := next((text for text in check.contains if text not in body), None):
        return _failed(f"the answer of {url} lacks {quoted(missing)}", body[:2000])
    return _against_schema(executor, command.path(check.schema), "answer.json", body) if check.schema else Attempt(0)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _request(url: str, seconds: float) -> tuple[int, str] | None:
    """The status and body; None while nothing answers."""
    import requests

    with requests.Session() as session:
        session.trust_env = False  # no proxy, and no credentials from .netrc
        try:
            with session.get(url, timeout=seconds, allow_redirects=False, stream=True) as response:
                return response.status_code, _body(response, time.monotonic() + seconds)
        except requests.RequestException:
            return None


def _body(response: "Response", deadline: float) -> str:
    body = b""
    for chunk in response.iter_content(1 << 14):
        body += chunk
        if len(body) >= MAX_CHECKED_BYTES or time.monotonic() > deadline:
            break
    return decode(body)


def _against_schema(executor: Executor, schema_name: str, name: str, text: str) -> Attempt:
    import jsonschema
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    def from_target(path: str) -> Any:
        if (schema_text := executor.change.target_tree.text(path.removeprefix("file:///"))) is None:
            raise UsageError("it is not on the target branch")
        return _parsed(path, schema_text)

    def retrieve(uri: str) -> "Resource[Any]":
        return Resource.from_contents(from_target(uri), DRAFT202012)

    try:
        data = _parsed(name, text)
    except UsageError as error:
        return _failed(one_line(str(error)))
    try:
        schema = from_target(schema_name)
        validator = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        validator.check_schema(schema)
        registry = Registry(retrieve=retrieve)  # type: ignore[call-arg]  # attrs drops the field's underscore
        found = validator({"$ref": f"file:///{schema_name}"}, registry=registry).iter_errors(data)
        errors = sorted(f"{error.json_path}: {one_line(error.message)}" for error in islice(found, _SHOWN_ERRORS))
    except (UsageError, jsonschema.SchemaError, Unresolvable, TypeError) as error:
        return Attempt(None, problem=f"the schema {quoted(schema_name)} cannot be used: {one_line(str(error), 200)}")
    if not errors:
        return Attempt(0)
    return _failed(f"{quoted(name)} breaks its schema at {quoted(errors[0])}", "\n".join(errors))


def _parsed(name: str, text: str) -> Any:
    if name.endswith((".yml", ".yaml")):
        from iffgate.util.yaml_text import YamlText

        return YamlText(text, name).data
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{quoted(name)} is not JSON: {error}") from None


def _failed(failure: str, output: str = "") -> Attempt:
    return Attempt(1, output=printable(output), failure=failure)
