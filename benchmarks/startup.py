"""The whole command `derive --sensor x**3`, beside a Python that only imports SymPy."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import Row, best_of, report

REPEATS = 5


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def python_time(*arguments: str) -> float:
    # An installed package has its bytecode, so let the first run write it.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *arguments]
    return best_of(
        lambda: subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True),
        clock=children_time,
    )


def rows() -> Iterator[Row]:
    commands = [("-m", "symwiener", "derive", "--sensor", "x**3"), ("-c", "import sympy")]
    rounds = [[python_time(*command) for command in commands] for _ in range(REPEATS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    yield Row("`derive --sensor x**3`, a new process", ours, "`import sympy`", theirs, target=0.5)


if __name__ == "__main__":
    report(rows())
