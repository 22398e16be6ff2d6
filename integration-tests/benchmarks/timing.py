"""One stopwatch for the product and its peers."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

T = TypeVar("T")

REPEATS = 5
REPEAT_BUDGET_SECONDS = 2.0


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float

    def scaled(self, factor: float) -> "Timing":
        """For a peer that is too slow to run whole, and is timed on a part of the work."""
        return Timing(self.seconds * factor, self.cpu_seconds * factor)


def timed(work: Callable[[], T], repeats: int = REPEATS) -> tuple[Timing, T]:
    """The best of up to `repeats` runs, and the last result. Work that takes seconds runs once."""
    timings: list[Timing] = []
    while True:
        cpu, start = _cpu_seconds(), time.perf_counter()
        result = work()
        timings.append(Timing(time.perf_counter() - start, _cpu_seconds() - cpu))
        if len(timings) == repeats or sum(timing.seconds for timing in timings) > REPEAT_BUDGET_SECONDS:
            return min(timings, key=lambda timing: timing.seconds), result


def _cpu_seconds() -> float:
    """Of this process, the commands that it has run, and the servers that it keeps."""
    own = psutil.Process()
    total = time.process_time() + own.cpu_times().children_user + own.cpu_times().children_system
    for child in own.children():
        with suppress(psutil.NoSuchProcess):
            total += child.cpu_times().user + child.cpu_times().system
    return total
