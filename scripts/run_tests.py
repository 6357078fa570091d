"""Install symwiener and its test tools into .venv at the locked versions, and run the tests.

Any arguments go to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main() -> int:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = ["pip", "install", "--quiet", "--constraint", "requirements.lock", "-e", ".[test]"]
    for command in (install, ["pytest", "--numprocesses=auto", "--maxprocesses=4", *sys.argv[1:]]):
        if status := subprocess.call([PYTHON, "-m", *command], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
