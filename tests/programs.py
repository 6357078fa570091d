"""Running gcc, Octave and pdflatex from tests."""

import os
import shutil
import subprocess

import pytest


def run(command, folder):
    """The program's output. Without it the test skips, or fails under SYMWIENER_REQUIRE_TOOLS."""
    if shutil.which(command[0]) is None:
        give_up = pytest.fail if os.environ.get("SYMWIENER_REQUIRE_TOOLS") else pytest.skip
        give_up(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout
