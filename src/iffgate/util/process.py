"""Runs someone else's command: limited in time and output, without our secrets, and with nothing left running."""

import errno
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import IO

from iffgate.util.records import record
from iffgate.util.text import quoted

MAX_OUTPUT_BYTES = 1 << 20

_KEEPER = Path(__file__).with_name("_process_keeper.py")
_GRACE_SECONDS = 10
_SECRETS = re.compile(
    r"""(?x) (GH|GITHUB)(_ENTERPRISE)?_TOKEN | IFFGATE_MODEL_KEY | INPUT_(GITHUB-TOKEN|MODEL-KEY) | GOOGLE_API_KEY
    | AWS_BEARER_TOKEN_BEDROCK | ANTHROPIC_CUSTOM_HEADERS | LLM_API_KEY
    | (\w+_)?( ANTHROPIC | CLAUDE | OPENAI | CODEX | GEMINI | OLLAMA | OPENROUTER | COPILOT | CURSOR | AIDER
             | AMP | DEVIN | FACTORY | MISTRAL | GROQ | DEEPSEEK | XAI | TOGETHER | FIREWORKS | COHERE
             | MOONSHOT | DASHSCOPE )
      _(\w+_)?(KEY|TOKEN|SECRET|CREDENTIALS?)(_\w+)?"""
)
# Through these a command could steer the later steps of a CI job, or reach the user's repository with git.
_LEVERS = (
    *("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"),
)


@record
class Finished:
    exit_code: int | None
    """None if it did not start or ran out of time; `problem` says which."""
    output: str
    errors: str
    """Standard error, unless that was merged into `output`."""
    seconds: float
    problem: str = ""
    timed_out: bool = False
    cut: bool = False
    """Whether the middle of `output` was left out."""


def scrubbed_environment() -> dict[str, str]:
    """Returns our environment without the credentials of the gate, a model or an agent, under any name."""
    secrets = [value for name, value in os.environ.items() if _SECRETS.fullmatch(name) and len(value) >= 8]
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _LEVERS
        and not _SECRETS.fullmatch(name)
        and not name.startswith(("INPUT_", "ACTIONS_"))
        and not any(secret in value for secret in secrets)
    }


def run(
    command: str | Sequence[str],
    folder: Path,
    *,
    seconds: float | None,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    merge_errors: bool = True,
    limit: int = MAX_OUTPUT_BYTES,
) -> Finished:
    """Runs a command to its end. A string goes to `sh`. `environment` replaces the scrubbed one."""
    with started(command, folder, stdin, environment, merge_errors, limit) as process:
        return process.finish(seconds)


class Process:
    def __init__(self, program: str, keeper: "subprocess.Popen[bytes]", line: socket.socket, limit: int) -> None:
        self._program, self._keeper, self._line = program, keeper, line
        self._start = time.monotonic()
        self._output, self._errors = _Capture(keeper.stdout, limit), _Capture(keeper.stderr, limit)

    @property
    def running(self) -> bool:
        return self._keeper.poll() is None

    def finish(self, seconds: float | None) -> Finished:
        """Waits at most `seconds` more, then ends the command and all that it started."""
        self._line.settimeout(None if seconds is None else max(seconds, 0.001))
        timed_out, problem = False, ""
        try:
            if failure := self._line.recv(16):
                problem = _why_not_started(self._program, int(failure))
        except TimeoutError:
            timed_out, problem = True, f"it did not finish in {seconds:,.4g} s"
        self.end()
        output, errors = self._output.text(), self._errors.text()
        code = None if problem else self._keeper.returncode
        return Finished(code, output, errors, time.monotonic() - self._start, problem, timed_out, self._output.cut)

    def end(self) -> None:
        self._line.close()
        with suppress(subprocess.TimeoutExpired):
            self._keeper.wait(_GRACE_SECONDS)
        self._keeper.kill()
        self._keeper.wait()


@contextmanager
def started(
    command: str | Sequence[str],
    folder: Path,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    merge_errors: bool = True,
    limit: int = MAX_OUTPUT_BYTES,
) -> Iterator[Process]:
    """A command that runs until the block ends, such as a server."""
    words = ["/bin/sh", "-c", command] if isinstance(command, str) else list(command)
    ours, theirs = socket.socketpair()
    with ours:
        with theirs, tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", str(_KEEPER), str(theirs.fileno()), *map(_encoded, words)],
                cwd=folder,
                env=scrubbed_environment() if environment is None else environment,
                stdin=source if stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        process = Process(words[0], keeper, ours, limit)
        try:
            yield process
        finally:
            process.end()


def _encoded(word: str) -> bytes:
    """UTF-8 in any locale: a command comes from a file, not from the terminal."""
    return word.encode(errors="surrogateescape")


def _why_not_started(program: str, error: int) -> str:
    if error == errno.ENOENT:
        return f"{quoted(program)} is not installed, or not on PATH"
    return f"{quoted(program)} could not be started: {os.strerror(error).lower()}"


class _Capture:
    """Drains a pipe, and keeps its start and its end."""

    def __init__(self, pipe: IO[bytes] | None, limit: int) -> None:
        self.cut = False
        self._kept, self._limit = bytearray(), limit
        self._reader = Thread(target=self._drain, args=(pipe,), daemon=True)
        self._reader.start()

    def _drain(self, pipe: IO[bytes] | None) -> None:
        if pipe is None:
            return
        with pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                self._kept += data
                if len(self._kept) > 2 * self._limit:
                    self._shorten()
        self._shorten()

    def _shorten(self) -> None:
        if (excess := len(self._kept) - self._limit) > 0:
            self.cut = True
            del self._kept[self._limit // 4 : self._limit // 4 + excess]

    def text(self) -> str:
        self._reader.join(_GRACE_SECONDS)  # outside Linux, an escaped daemon can hold the pipe open
        data, gap = bytes(self._kept), self._limit // 4
        return (data[:gap] + b"\n[...]\n" + data[gap:] if self.cut else data).decode(errors="replace")
