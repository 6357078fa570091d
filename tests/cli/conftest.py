import shlex
from typing import NamedTuple

import pytest

from symwiener.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line, as typed after `symwiener`, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:  # after --help
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
