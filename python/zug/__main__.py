"""The `zug` command."""
import os
import signal
import sys

from . import _native
from ._engine import z3_program


def main() -> None:
    os.environ["ZUG_SMT"] = z3_program()
    # The program takes interrupts itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["zug", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
