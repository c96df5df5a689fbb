"""Python's values as the solver takes them."""
from __future__ import annotations

import operator
from decimal import Decimal
from typing import Any

from ._engine import Json
from ._errors import InputError

DEEPEST = 50


def plain(name: str, value: Any, depth: int = 0) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (bool, str)):
        return value
    if isinstance(value, (set, frozenset)):
        value = sorted(value)
    if isinstance(value, (list, tuple, range)) and depth < DEEPEST:
        return [plain(name, item, depth + 1) for item in value]
    # 1e18 is exactly what it says, and 1.2345678901234567e18 is not.
    if isinstance(value, float) and value.is_integer() and Decimal(repr(value)) == int(value):
        value = int(value)
    if not hasattr(value, "__index__"):
        raise InputError(f"`{name}`: {value!r:.80} is not an integer, a truth value, text, or a list of those")
    if not -(2**63) <= operator.index(value) < 2**63:
        raise InputError(f"`{name}`: integers have 64 bits")
    return operator.index(value)


def bounds(name: str, values: range) -> list[int]:
    if values.step != 1 or not values:
        raise InputError(f"`{name}`: {values!r} must go up by 1, and not be empty")
    return [plain(name, values[0]), plain(name, values[-1])]


def given(name: str, value: Any) -> tuple[str, Json]:
    if name.endswith(".len"):
        lengths = value if isinstance(value, range) else range(value, value + 1)
        return name.removesuffix(".len"), {"lengths": bounds(name, lengths)}
    if isinstance(value, range):
        return name, {"range": bounds(name, value)}
    return name, {"value": plain(name, value)}


def in_order(open_variables: list[Json], values: tuple[Any, ...]) -> dict[str, Any]:
    """Names the values. Where one list or one heap is open, they are its elements or the heaps of a sum."""
    if len(open_variables) == 1 and values:
        only = open_variables[0]
        is_heap = only["kind"] == "int" and not only["is_param"]
        is_element = only["kind"] == "list" and not isinstance(values[0], range) and is_scalar(values[0])
        if is_element or len(values) > 1 and (is_heap or only["kind"] == "list"):
            return {only["name"]: values}
    if len(values) > len(open_variables):
        names = ", ".join(variable["name"] for variable in open_variables) or "none"
        raise InputError(f"{len(values)} values are too many; the variables that need one are: {names}")
    return {variable["name"]: value for variable, value in zip(open_variables, values)}


def is_scalar(value: Any) -> bool:
    return not isinstance(plain("a value", value), list)
