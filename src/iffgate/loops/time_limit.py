"""Holds the checker to the loop's time budget: a maker can write a test that never ends."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that it unwinds a check as Ctrl-C does, instead of becoming one of its findings."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For the main thread only."""

    def ring(*_: object) -> None:
        raise OutOfTime

    if seconds <= 0:
        raise OutOfTime
    earlier = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
