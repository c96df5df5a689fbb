"""Runs a Python solution in a fork for each order, so that the interpreter starts and imports only once."""
import ast
import atexit
import builtins
import gc
import importlib
import os
import sys
import types

# These hold no state that a fork could make stale, and are slow to import.
PRELOADED = {
    "array", "bisect", "collections", "copy", "dataclasses", "decimal", "fractions", "functools", "heapq", "itertools",
    "math", "operator", "random", "re", "string", "threading", "typing",
}


def preload(source: bytes) -> None:
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", "")]
        for name in PRELOADED.intersection(names):
            importlib.import_module(name)


def run(code: types.CodeType) -> bool:
    """Does what the interpreter does for a script, and says whether all went well."""
    module = types.ModuleType("__main__")
    vars(module).update(__file__=code.co_filename, __builtins__=builtins)
    sys.modules["__main__"] = module
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]
    try:
        exec(code, vars(module))
    except SystemExit as stop:
        if stop.code:
            return False
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    if not sys.stdout.closed:
        sys.stdout.flush()
    # Files that it has left open are written as they are freed.
    vars(module).clear()
    return True


def main() -> None:
    del sys.argv[0]
    sys.path[0] = os.path.dirname(sys.argv[0])
    with open(sys.argv[0], "rb") as file:
        source = file.read()
    code = compile(source, sys.argv[0], "exec")
    preload(source)
    input_path, output_path = os.environ.pop("ZUG_INPUT"), os.environ.pop("ZUG_OUTPUT")
    if hasattr(gc, "freeze"):
        gc.freeze()
    while os.read(0, 1):
        child = os.fork()
        if child == 0:
            status = 1
            try:
                os.dup2(os.open(input_path, os.O_RDONLY), 0)
                os.dup2(os.open(output_path, os.O_WRONLY | os.O_CREAT), 1)
                status = 0 if run(code) else 1
            finally:
                os._exit(status)
        os.write(1, b"%d\n" % os.waitpid(child, 0)[1])


main()
