"""Calls a method of a Python `class Solution` for each case, and writes each value on a line."""
import importlib
import inspect
import json
import os
import sys
import threading
import traceback
from typing import Any, Dict, Iterator

# What LeetCode imports. The built-ins come last, so that `pow` is not that of `math`.
MODULES = [
    "string", "re", "datetime", "collections", "heapq", "bisect", "copy", "math", "random", "statistics", "itertools",
    "functools", "operator", "io", "sys", "json", "builtins", "typing",
]


def decoded(words: Iterator[str]) -> Any:
    kind, number = next(words), int(next(words))
    if kind == "l":
        return [decoded(words) for _ in range(number)]
    if kind == "s":
        return "".join(chr(int(next(words))) for _ in range(number))
    return bool(number) if kind == "b" else number


def fitted(value: Any, annotation: Any) -> Any:
    """Text as a list of characters, where the method asks for a list."""
    if getattr(annotation, "__origin__", None) is list and isinstance(value, (list, str)):
        return [fitted(item, getattr(annotation, "__args__", [None])[0]) for item in value]
    return value


def implicit_names() -> Dict[str, Any]:
    names: Dict[str, Any] = {}
    for module in MODULES:
        exec(f"from {module} import *", names)
    for module in MODULES:
        names[module] = importlib.import_module(module)
    # In `typing` these are only annotations.
    exec("from collections import ChainMap, Counter, OrderedDict", names)
    return names


def call_all(path: str, name: str) -> None:
    sys.path[0] = os.path.dirname(path)
    names = {**implicit_names(), "__name__": "solution", "__file__": path}
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec"), names)
    with open(os.environ["OUTPUT_PATH"], "w", encoding="utf-8") as output:
        for fields in decoded(iter(sys.stdin.read().split())):
            method = getattr(names["Solution"](), name)
            annotations = [parameter.annotation for parameter in inspect.signature(method).parameters.values()]
            value = method(*map(fitted, fields, annotations))
            text = value if isinstance(value, str) else json.dumps(value, default=list, ensure_ascii=False)
            print(text, file=output, flush=True)


def main() -> None:
    try:
        call_all(sys.argv[1], sys.argv[2])
    except BaseException as error:
        # The user is shown only their own lines.
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        told = traceback.format_list(frames[-20:]) + traceback.format_exception_only(type(error), error)
        print("".join(told), file=sys.stderr)
        sys.stderr.flush()
        os._exit(1)


# LeetCode allows deep recursion.
sys.setrecursionlimit(500_000)
threading.stack_size(255 << 20)
threading.Thread(target=main).start()
