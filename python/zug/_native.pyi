from collections.abc import Callable
from typing import Any, final

__all__ = ["Refusal", "Engine", "built_in", "main"]

class Refusal(Exception): ...

@final
class Engine:
    def __new__(cls, name: str, text: str | None, z3: str) -> Engine: ...
    def ask(
        self,
        request: str,
        progress: Callable[[int, int, str | None], None],
        function: Callable[[list[list[Any]]], tuple[str, str | None]] | None,
    ) -> tuple[str, bytes]: ...
    def forget(self) -> None: ...

def built_in() -> list[str]: ...
def main(arguments: list[str]) -> int: ...
