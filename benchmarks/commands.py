"""The verbs that users wait for, each as a new process, beside a script for one model.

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

import symwiener as sw
from benchmarks import continuous, scripts
from benchmarks.identify import random_plant
from benchmarks.timing import Row, report

PATIENCE = 1.7  # seconds, after which a case is not repeated
NOISES = "--var-v 0.2 --var-e 0.1"
EXPERIMENT = f"--at theta=0.5 --var-u 1/3 {NOISES}"
STUDY = f"--sensor x+x**3/5 {EXPERIMENT}"
FIT = f"--dynamics theta+1/q --sensor x+x**3/5 {NOISES} --output fit.json --format json"
SIZES = {"1,000": 1000, "10⁶": 10**6}
WIDER_SIZES, SEARCH_SIZES, EXPORTED = (1000, 50_000), (1000, 10_000), (1, 10)
SEARCH_SEED = 3010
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


def floor(title: str, command: str, modules: str = "sympy", target: float = 0.5) -> Case:
    return Case(title, command, f"a floor: `import {modules}`", f"import {modules}", target=target)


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
    yield floor("`derive --sensor x**3`", "derive --sensor x**3", target=2 / 3)
    for size, n in SIZES.items():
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
    for n in WIDER_SIZES:
        for count, what in (1, "in s"), (2, "in s with two inputs"):
            dynamics = " ".join(f"--dynamics u{k}=K{k}/(T{k}*s+1)" for k in range(count))
            yield Case(
                f"`fit` {what}, {n:,} uneven rows",
                f"fit lags{count}-{n}.csv {dynamics} --y y --sensor x+c --var-v 0 --format json",
                "`loadtxt`, and a stepping loop on `least_squares`",
                f"lags lags{count}-{n}.csv",
                close("params K0", 0.01),
            )
        yield Case(
            f"`predict --horizon 5 --smooth`, {n:,} rows",
            f"predict coloured.json coloured-{n}.csv --horizon 5 --smooth --output ours.csv",
            "a filter and a smoother on a grid",
            f"forecast coloured-{n}.csv theirs.csv",
            same_column(5, np.std),
        )
    for n in SEARCH_SIZES:
        yield Case(
            f"`fit` with a search, {n:,} rows",
            f"fit plant-{n}.csv --workers 1",
            "linear output error on 48 structures",
            f"search plant-{n}.csv",
            target=1 / 3,
        )
    for count in EXPORTED:
        title = f"`export` to C, {count} input{'s' * (count > 1)} in s"
        yield floor(title, f"export lags{count}.json --dt 0.5", "sympy, numpy")
    yield Case(
        "`montecarlo`, 200 runs",
        f"montecarlo {STUDY} --runs 200 --seed 0 --workers 1 --format json",
        "a loop over the Gauss-Hermite fit",
        "montecarlo 200",
        close("methods ml mean theta", 0.05),
    )


def write_files() -> None:
    """The records and the saved fits that the cases read."""

    def save(name: str, **columns: np.ndarray) -> None:
        table = np.column_stack(list(columns.values()))
        np.savetxt(name, table, "%.10g", ",", header=",".join(columns), comments="")

    for n in SIZES.values():
        scripts.simulate(n, f"{n}.csv")
    run(["-m", "symwiener", "fit", "1000.csv", *FIT.split()])
    v = sw.Gaussian(var=0.072, filter="1/(1 - 0.8/q)")
    coloured = sw.Wiener("theta + 1/q", "x + x**3/5", v=v, var_e=0.1)
    for n in WIDER_SIZES:
        for count in (1, 2):
            _, u, y, t = continuous.lags(count, n)
            save(f"lags{count}-{n}.csv", t=t, y=y, **u)
        u, y = sw.simulate(coloured, {"theta": 0.5}, input=sw.Gaussian(var=1 / 3), n=n, rng=0)
        save(f"coloured-{n}.csv", u=u, y=y)
    sw.fit(coloured, u[:5000], y[:5000]).save("coloured.json")
    for n in SEARCH_SIZES:
        u, y = random_plant(SEARCH_SEED).record(n, np.random.default_rng(SEARCH_SEED))
        save(f"plant-{n}.csv", u=u, y=y)
    for count in EXPORTED:
        model, u, y, t = continuous.lags(count, 1000)
        sw.fit(model, u, y, t=t).save(f"lags{count}.json")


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
        write_files()
        yield from map(measure, chosen)


if __name__ == "__main__":
    report(rows(sys.argv[1:]))
