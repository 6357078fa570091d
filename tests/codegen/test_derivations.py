import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from numpy.testing import assert_allclose

FOLDER = Path(__file__).parents[2] / "derivations"


def test_the_modules_give_the_papers_numbers():
    cube, square = (runpy.run_path(FOLDER / name) for name in ("cube.py", "half_square.py"))
    at = {"theta": 0.5, "sigma_u": 3**-0.5, "sigma_v": 0.2**0.5}
    assert_allclose(cube["bla_gaussian"](**at), [[0.925], [1.85]])
    assert_allclose(cube["bla_uniform"](**at), [[0.875], [1.45]])
    assert_allclose(square["gamma"](m=1, sigma_v=1, sigma_e=1), 101 / 45)


def test_the_check_finds_an_edit_and_nothing_else_under_another_hash_seed(tmp_path):
    def run(seed, *options):
        command = [sys.executable, "-m", "derivations", *options]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    copy = shutil.copytree(FOLDER, tmp_path / "derivations")
    assert run("1").returncode == 0
    (copy / "relay.md").write_text("edited")
    check = run("2", "--check")
    assert check.returncode == 1
    assert check.stderr.startswith(b"Out of date: relay.md. ")
