import os
import subprocess
import sys

import pytest

from symwiener import SymwienerError
from symwiener.files.atomic import write_text


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    ordinary, path = tmp_path / "ordinary", tmp_path / "fit.json"
    ordinary.write_text("")
    write_text(path, "θ\n")
    assert path.read_bytes() == "θ\n".encode()
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o640)
    mode = path.stat().st_mode
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "fit.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SymwienerError, match=r"fit\.json: No space left"):
        write_text(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "real").read_text() == "text"


@pytest.mark.parametrize("name", [".", "absent/fit.json"])
def test_a_folder_or_a_missing_folder_is_named(tmp_path, name):
    with pytest.raises(SymwienerError, match="Cannot write"):
        write_text(tmp_path / name, "text")


def test_importing_it_loads_no_numpy():
    code = "import sys, symwiener.files.atomic; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")
def test_the_file_behind_an_open_stream_is_not_replaced(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        write_text(f"/dev/fd/{log.fileno()}", "result\n")
        print("after", file=log)
    assert (tmp_path / "log").read_text().split() == ["before", "result", "after"]
