"""Fixtures for the tests that drive the program."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("PREFIXPLAN", ROOT / "build/prefixplan"))


@pytest.fixture(scope="session")
def run(program):
    """run(*arguments, status=0, input="", env={}, cwd=ROOT) gives the finished process.

    It asserts the exit status, unless that is None. The developer's AWS settings never reach it.
    """

    def run(*arguments, status=0, input="", env=None, cwd=ROOT):
        clean = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        done = subprocess.run(
            [program, *map(str, arguments)],
            input=input,
            env=clean | (env or {}),
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=120,
            check=False,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    return run
