"""Finished jobs in a file: a header, and then a line of JSON for each. It is only ever appended to."""
from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ._engine import Json
from ._errors import InputError
from ._jobs import rules_digest

VERSION = 1


def line_of(record: Json) -> bytes:
    return json.dumps(record).encode() + b"\n"


class Journal:
    """The results by the keys of their jobs. Without a path they are only kept in memory."""

    def __init__(self, path: str | os.PathLike[str] | None, rules: Iterable[str]) -> None:
        self.results: dict[str, Json] = {}
        self.file: BinaryIO | None = None
        if path is not None:
            try:
                self.open(Path(path), sorted(set(map(rules_digest, rules))))
            except OSError as error:
                raise InputError(f"cannot use {path} as a journal: {error.strerror}") from None

    def open(self, path: Path, rules: list[str]) -> None:
        header = line_of({"zug_journal": VERSION, "rules": rules})
        content = path.read_bytes() if path.exists() else b""
        is_new = header.startswith(content)
        # What follows the last line end was torn by a kill.
        whole = b"" if is_new else content[: content.rfind(b"\n") + 1]
        if not is_new:
            self.read(path, whole.splitlines(), rules)
        self.file = path.open("ab")
        self.file.truncate(len(whole))
        if is_new:
            self.append(header)

    def read(self, path: Path, lines: list[bytes], rules: list[str]) -> None:
        try:
            header = json.loads(lines[0])
            version = header["zug_journal"]
            shared = set(header["rules"]).intersection(rules) if version == VERSION else None
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path} is not a journal of zug's; name another file") from None
        if shared is None:
            raise InputError(f"{path} is a journal of version {version}, and this zug reads version {VERSION}")
        if not shared:
            raise InputError(f"{path} is the journal of other rules; name another file")
        for number, line in enumerate(lines[1:], start=2):
            try:
                if line.strip():
                    record = json.loads(line)
                    self.results[record["job"]] = dict(record["result"])
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{path}, line {number}, is damaged; delete that line to go on without it") from None

    def append(self, line: bytes) -> None:
        if self.file is not None:
            self.file.write(line)
            self.file.flush()

    def record(self, key: str, result: Json) -> None:
        self.results[key] = result
        self.append(line_of({"job": key, "result": result}))

    def __enter__(self) -> Journal:
        return self

    def __exit__(self, *_: object) -> None:
        if self.file is not None:
            self.file.close()
