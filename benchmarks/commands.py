"""Every verb as a new process, beside a script that does its job for one model.

Where no script could, the alternative is a floor: the imports that the job cannot avoid.
`python -m benchmarks.commands WORD ...` times only the cases that contain one of the words.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.timing import Row, report

PATIENCE = 1.7  # seconds, after which a case is not repeated
NOISES = "--var-v 0.2 --var-e 0.1"
EXPERIMENT = f"--at theta=0.5 --var-u 1/3 {NOISES}"
STUDY = f"--sensor x+x**3/5 {EXPERIMENT}"
FIT = f"--dynamics theta+1/q --sensor x+x**3/5 {NOISES} --output fit.json --format json"
SIZES = {"1,000": 1000, "10⁶": 10**6}
# An installed package has its bytecode, so let the first run write it.
ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPATH": os.pathsep.join(sys.path),
}


class Case(NamedTuple):
    title: str
    command: str
    alternative: str
    script: str  # a job of `scripts`, or for a floor an import statement
    agree: Callable[[str, str], bool] = lambda ours, theirs: True  # given what each printed
    target: float = 2


def floor(title: str, command: str, modules: str = "sympy") -> Case:
    return Case(title, command, f"a floor: `import {modules}`", f"import {modules}", target=0.5)


def close(keys: str, tolerance: float) -> Callable[[str, str], bool]:
    """Whether the number at these keys of our JSON is near the first that the script printed."""

    def agree(ours: str, theirs: str) -> bool:
        value = json.loads(ours)
        for key in keys.split():
            value = value[key]
        return abs(value / float(theirs.split()[0]) - 1) < tolerance

    return agree


def same_column(column: int, summary: Callable[[np.ndarray], float]) -> Callable[..., bool]:
    def agree(*_: str) -> bool:
        head = {"delimiter": ",", "skiprows": 1, "max_rows": 1000, "usecols": column}
        ours, theirs = (summary(np.loadtxt(name, **head)) for name in ("ours.csv", "theirs.csv"))
        return abs(ours / theirs - 1) < 0.15

    return agree


def cases() -> Iterator[Case]:
    yield floor("`--help`", "--help", "argparse")
    yield floor("`derive --sensor x**3`", "derive --sensor x**3")
    yield Case("`derive --sensor x**3`", "derive --sensor x**3", "SymPy by hand", "derive")
    for format in ("latex", "markdown", "json", "python", "c", "matlab"):
        yield floor(f"`derive`, x³ as {format}", f"derive --sensor x**3 --format {format}")
    for sensor in ("poly(x,5)", "sat(x,a)", "quantize(x,a)", "tanh(a*x)"):
        yield floor(f"`derive --sensor {sensor}`", f"derive --sensor {sensor}")
    yield floor("`simulate`, 1,000 samples", f"simulate {STUDY}", "sympy, numpy")
    for size, n in SIZES.items():
        yield Case(
            f"`simulate`, {size} samples",
            f"simulate {STUDY} --n {n} --seed 0 --output ours.csv",
            "NumPy and `savetxt`",
            f"simulate {n} theirs.csv",
            same_column(1, lambda y: np.abs(y).mean()),
        )
        yield Case(
            f"`fit`, {size} rows",
            f"fit {n}.csv {FIT}",
            "`loadtxt`, and Gauss-Hermite of order 100 on `minimize`",
            f"fit {n}.csv",
            close("params theta", 0.05),
        )
        yield Case(
            f"`predict`, {size} rows",
            f"predict fit.json {n}.csv --output ours.csv",
            "`loadtxt`, the mean ± 1.96 σ and `savetxt`",
            f"predict {n}.csv theirs.csv",
            same_column(2, np.std),
        )
    yield Case(
        "`fit` with a search, 1,000 rows",
        "fit 1000.csv --workers 1",
        "output error on `least_squares` for 48 structures",
        "search 1000.csv",
    )
    yield Case(
        "`accuracy`",
        f"accuracy {STUDY} --format json",
        "sums over grids in NumPy",
        "accuracy",
        close("stderr theta", 0.002),
    )
    for runs in (20, 200):
        yield Case(
            f"`montecarlo`, {runs} runs",
            f"montecarlo {STUDY} --runs {runs} --seed 0 --workers 1 --format json",
            "a loop over the fit above",
            f"montecarlo {runs}",
            close("methods ml mean theta", 0.05),
        )
    yield Case(
        "`design` of one gain, `pem`",
        f"design --sensor sin(a*x) --over a=0.5:8 {EXPERIMENT} --method pem --format json",
        "`brute` on quadrature",
        "design",
        close("values a", 0.01),
    )
    yield Case(
        "`reproduce`, 20 runs",
        "reproduce --runs 20 --workers 1",
        "the 2015 study alone, with the fit above",
        "reproduce 20",
    )


def run(arguments: Sequence[str]) -> tuple[float, str]:
    """The CPU time of a new Python, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr.decode()
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout.decode()


def measure(case: Case) -> Row:
    script = ["-m", "benchmarks.scripts", *case.script.split()]
    commands = (
        ["-m", "symwiener", *case.command.split()],
        ["-c", case.script] if case.script.startswith("import ") else script,
    )
    rounds: list[tuple[float, ...]] = []
    while sum(map(sum, rounds)) < PATIENCE:
        times, printed = zip(*map(run, commands), strict=True)
        assert case.agree(*printed), case.title
        rounds.append(times)
    ours, theirs = map(min, zip(*rounds, strict=True))
    return Row(case.title, ours, case.alternative, theirs, case.target)


def rows(words: Sequence[str] = ()) -> Iterator[Row]:
    chosen = [case for case in cases() if not words or any(word in case.title for word in words)]
    with TemporaryDirectory() as folder, chdir(folder):
        for n in SIZES.values():
            if n == 1000 or any(f"{n}.csv" in case.command for case in chosen):
                run(["-m", "benchmarks.scripts", "simulate", str(n), f"{n}.csv"])
        run(["-m", "symwiener", "fit", "1000.csv", *FIT.split()])
        yield from map(measure, chosen)


if __name__ == "__main__":
    report(rows(sys.argv[1:]))
