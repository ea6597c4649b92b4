"""Starts one command, and ends all that it started when it exits or when iffgate lets go.

A program of its own, so that it outlives an iffgate that is killed. Its first argument is a socket: the other
end closes when iffgate is done with the command, however that comes about, and learns why a command did not start.
"""

# ruff: noqa: PTH123, PTH208 - pathlib takes longer to load than all the rest takes to run
import os
import signal
import sys
from _thread import start_new_thread  # `threading` would double the start-up time

_SET_CHILD_SUBREAPER = 36
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def main(line: int, command: list[str]) -> int:
    os.set_inheritable(line, False)
    if sys.platform == "linux":  # a daemon whose parent has gone becomes our child, not init's
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        leader = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=_IGNORED_BY_PYTHON)
    except OSError as error:
        os.write(line, str(error.errno).encode())
        return 127
    start_new_thread(_end_when_closed, (line, leader))
    while (ended := os.wait())[0] != leader:
        pass
    _kill(-leader)
    _end_orphans()
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _end_when_closed(line: int, leader: int) -> None:
    os.read(line, 1)
    _kill(-leader)
    _kill(leader)  # it may have left its group


def _end_orphans() -> None:
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in _children():
                    _kill(child)
                os.wait()
    except ChildProcessError:
        return


def _children() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and _parent(name) == os.getpid()]


def _parent(process: str) -> int | None:
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None


def _kill(process: int) -> None:
    try:
        os.kill(process, signal.SIGKILL)
    except OSError:
        return


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
