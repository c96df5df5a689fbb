"""Calling a function under test."""
from __future__ import annotations

import json
import traceback
from collections.abc import Callable
from typing import Any

from ._engine import Caller

MOST_FRAMES = 20


def listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def caller(function: Callable[..., object]) -> Caller:
    encode = json.JSONEncoder(default=listed, ensure_ascii=False).encode

    def call_all(cases: list[list[Any]]) -> tuple[str, str | None]:
        lines = []
        try:
            for fields in cases:
                value = function(*fields)
                lines.append((value if isinstance(value, str) else encode(value)) + "\n")
        except (Exception, SystemExit) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
            told = traceback.format_list(frames[-MOST_FRAMES:]) + traceback.format_exception_only(type(error), error)
            return "".join(lines), "".join(told)
        return "".join(lines), None

    return call_all
