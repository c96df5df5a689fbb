"""How far a long call has come."""
from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

QUIET_SECONDS = 2.0
SECONDS_BETWEEN_LINES = 0.25


@dataclass(frozen=True)
class Progress:
    """The positions that have been looked at, the bytes that they take, and what else is going on."""

    positions: int
    memory: int
    activity: str | None

    def __str__(self) -> str:
        counts = f"{self.positions:,} positions, {self.memory >> 20:,} MB" if self.positions else None
        return ": ".join(filter(None, [self.activity, counts])) or "working"


def is_watched() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)


class Meter:
    """Tells a callback of progress, or keeps a line on standard error up to date once a call has taken a while."""

    def __init__(self, wanted: bool | Callable[[Progress], object] | None) -> None:
        self.wanted = wanted
        self.next_line = time.monotonic() + QUIET_SECONDS
        self.width = 0

    def __enter__(self) -> Meter:
        return self

    def __call__(self, positions: int, memory: int, activity: str | None) -> None:
        if callable(self.wanted):
            self.wanted(Progress(positions, memory, activity))
        elif time.monotonic() >= self.next_line and (is_watched() if self.wanted is None else self.wanted):
            self.next_line = time.monotonic() + SECONDS_BETWEEN_LINES
            self.show(f"zug: {Progress(positions, memory, activity)}")

    def show(self, line: str) -> None:
        print(line.ljust(self.width), end="\r", file=sys.stderr, flush=True)
        self.width = len(line)

    def __exit__(self, *_: object) -> None:
        if self.width:
            self.show("")
