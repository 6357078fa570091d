"""Whether default intervals hold on any record: a grid of true models, inputs and starts.

    python -m benchmarks.calibration [RUNS] [WORD ...]

runs the cells whose names have every word, and lists those that miss a target.
"""

import sys
import warnings
import zlib
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import signal, stats

import symwiener as sw
from symwiener.studies.parallel import parallel_map

INPUTS = ("white", "binary", "step", "multisine", "sine")
# The samples of a record and of its time constant, when there is one experiment.
LENGTHS = {"0.5τ": (400, 800), "10τ": (400, 40), "1000τ": (2000, 2)}
STARTS = ("rest", "steady", "motion")
EXPERIMENTS = (1, 20)
SENSORS = {  # in the model, and as the plant has it
    "smooth": ("x + x**3/5", lambda z: z + z**3 / 5),
    "kinked": ("sat(x, 1)", lambda z: z.clip(-1, 1)),
    "stepped": ("quantize(x, 0.5)", lambda z: np.round(2 * z) / 2),
}
SIGMA_V, SIGMA_E = 0.15, 0.05
LEAST_COVERAGE, WIDTHS = 0.9, (0.8, 1.3)


class Cell(NamedTuple):
    input: str
    length: str
    sensor: str
    experiments: int
    start: str

    def __str__(self) -> str:
        return f"{self.input} {self.length} {self.sensor} ×{self.experiments} {self.start}"

    @property
    def shape(self) -> tuple[int, float]:
        """Many experiments share the samples, and each spans as many time constants as it can."""
        n, tau = LENGTHS[self.length]
        return n // self.experiments, max(tau / self.experiments, 2)


CELLS = [Cell(*one) for one in product(INPUTS, LENGTHS, SENSORS, EXPERIMENTS, STARTS)]


def drive(kind: str, n: int, rng: np.random.Generator) -> np.ndarray:
    t = np.arange(n)
    if kind == "white":
        return rng.standard_normal(n)
    if kind == "binary":
        hold = max(n // 40, 4)
        return rng.choice([-1.0, 1.0], n // hold + 1).repeat(hold)[:n]
    if kind == "step":
        return np.where(t < n // 10, -0.25, 1.0)
    lines = np.array([1, 2, 3, 5, 8] if kind == "multisine" else [2])
    return np.sin(2 * np.pi * (lines * t[:, None] / n + rng.random(len(lines)))).sum(1)


def experiment(cell: Cell) -> tuple[np.ndarray, dict[str, float], np.ndarray]:
    """The inputs, which every run shares, the truth, and m from rest.

    The gain gives m a range of ±1.5, so that the sensor matters whatever the input.
    """
    (n, tau), rng = cell.shape, np.random.default_rng(zlib.crc32(str(cell).encode()))
    u, a = np.array([drive(cell.input, n, rng) for _ in range(cell.experiments)]), np.exp(-1 / tau)
    if cell.start == "steady":  # a slow plant would otherwise sit far up the sensor
        u -= u[:, :1] * (1 - (1 - a))
    m = signal.lfilter([0, 1], [1, -a], u)
    if cell.start == "steady":
        m += u[:, :1] / (1 - a) * a ** np.arange(n)
    b = 1.5 / np.abs(m).max()
    return u, {"a": a, "b": b, "sigma_v": SIGMA_V, "sigma_e": SIGMA_E}, b * m


def run(cell: Cell, seed: int) -> np.ndarray:
    """The estimates and the ends of their intervals, which are NaN if the fit fails."""
    (u, truth, m), (text, sensor) = experiment(cell), SENSORS[cell.sensor]
    rng = np.random.default_rng([zlib.crc32(str(cell).encode()), seed])
    if cell.start == "motion":
        m = m + rng.uniform(-1, 1, (len(u), 1)) * truth["a"] ** np.arange(u.shape[1])
    y = sensor(m + rng.normal(0, SIGMA_V, m.shape)) + rng.normal(0, SIGMA_E, m.shape)
    try:
        with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
            fit = sw.fit(sw.Wiener("b/(q - a)", text), list(u), list(y))
    except sw.FitError:
        return np.full((3, len(truth)), np.nan)
    return np.array([fit.theta, *zip(*fit.conf_int().values(), strict=True)])


class Result(NamedTuple):
    coverage: np.ndarray  # of each parameter
    width: np.ndarray  # median, over that which the spread calls for; NaN unless near normal

    @property
    def holds(self) -> bool:
        is_off = (self.width < WIDTHS[0]) | (self.width > WIDTHS[1])
        return bool(self.coverage.min() >= LEAST_COVERAGE and not is_off.any())

    @classmethod
    def of(cls, truth: np.ndarray, runs: list[np.ndarray]) -> "Result":
        estimates, low, high = np.moveaxis(runs, 1, 0)
        found = estimates[~np.isnan(estimates[:, 0])]
        is_normal = (np.abs(stats.skew(found)) < 0.5) & (np.abs(stats.kurtosis(found)) < 1)
        width = np.nanmedian(high - low, 0) / (2 * 1.96 * found.std(0, ddof=1))
        return cls(((low <= truth) & (truth <= high)).mean(0), np.where(is_normal, width, np.nan))


def calibrate(cell: Cell, runs: int = 200) -> Result:
    truth = np.array(list(experiment(cell)[1].values()))
    return Result.of(truth, [run(cell, seed) for seed in range(runs)])


def main(runs: int = 200, *words: str) -> None:
    cells = [cell for cell in CELLS if set(words) <= set(str(cell).split())]
    report(cells, partial(calibrate, runs=runs), runs)


def report(cells: list, job, runs: int) -> None:
    results = parallel_map(job, cells, None, "Cells")
    for cell, one in zip(cells, results, strict=True):
        if not one.holds:
            print(f"{cell}: coverage {one.coverage.round(3)}, width {one.width.round(2)}")
    coverage, width = map(np.concatenate, zip(*results, strict=True))
    print(
        f"{sum(one.holds for one in results)} of {len(cells)} cells hold over {runs} runs. "
        f"Coverage is {coverage.mean():.1%} on average and {coverage.min():.1%} at least. The "
        f"widths of the {np.isfinite(width).sum()} near-normal estimates are "
        f"{np.nanmin(width):.2f} to {np.nanmax(width):.2f} of the spread."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
