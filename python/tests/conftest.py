import json
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def program():
    """What the `zug` command prints as JSON."""

    def run(*words):
        done = subprocess.run([sys.executable, "-m", "zug", *words], capture_output=True, text=True)
        return json.loads(done.stdout)

    return run
