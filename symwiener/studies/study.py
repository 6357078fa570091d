"""The outcome of a Monte Carlo study, beside what the forms predicted."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from symwiener.display import Report, Table
from symwiener.fitting.storage import json_ready
from symwiener.numeric.arrays import Array
from symwiener.studies.accuracy import Accuracy


@dataclass(frozen=True, repr=False, eq=False)
class Outcome(Report):
    """One method over all runs. A failed run is a row of NaN, left out of the figures."""

    predicted: Accuracy
    truth: dict[str, float]
    estimates: Array  # (runs, parameters)
    covered: np.ndarray  # whether each 95% interval held the truth

    @property
    def failures(self) -> int:
        return len(self.estimates) - self._count

    @property
    def mean(self) -> dict[str, float]:
        return self._by_name(self._average(self.estimates))

    @property
    def std(self) -> dict[str, float]:
        correction = self._count / (self._count - 1) if self._count > 1 else math.nan
        return self._by_name(np.sqrt(self._moment(2) * correction))

    @property
    def predicted_std(self) -> dict[str, float]:
        return self.predicted.stderr

    @property
    def predicted_mean(self) -> dict[str, float]:
        return {name: value + self.predicted.bias[name] for name, value in self.truth.items()}

    @property
    def coverage(self) -> dict[str, float]:
        return self._by_name(self._average(self.covered))

    @property
    def errors(self) -> dict[str, dict[str, float]]:
        """The Monte Carlo error of `mean`, `std` and `coverage`."""
        variance, share = self._moment(2), self._average(self.covered)
        squares = {
            "mean": variance,
            # A few runs always look light-tailed, so the tails count as normal at least.
            "std": np.maximum(self._moment(4) / (variance + 1e-300) - variance, 2 * variance) / 4,
            "coverage": share * (1 - share),
        }
        count = self._count if self._count > 1 else math.nan
        return {key: self._by_name(np.sqrt(square / count)) for key, square in squares.items()}

    def tables(self) -> list[Table]:
        return Study({self.predicted.method: self}).tables()

    def to_dict(self) -> dict[str, Any]:
        figures = ("mean", "predicted_mean", "std", "predicted_std", "coverage", "errors")
        return json_ready({name: getattr(self, name) for name in (*figures, "failures")})

    @property
    def _succeeded(self) -> np.ndarray:
        return ~np.isnan(self.estimates[:, 0])

    @property
    def _count(self) -> int:
        return int(self._succeeded.sum())

    def _average(self, values: np.ndarray) -> Array:
        return values[self._succeeded].sum(0) / (self._count or math.nan)

    def _moment(self, order: int) -> Array:
        return self._average((self.estimates - self._average(self.estimates)) ** order)

    def _by_name(self, values: Array) -> dict[str, float]:
        return dict(zip(self.truth, values.tolist(), strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class Study(Report, Mapping[str, Outcome]):
    """An Outcome for each method, by name."""

    outcomes: dict[str, Outcome]

    def __getitem__(self, method: str) -> Outcome:
        return self.outcomes[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def tables(self) -> list[Table]:
        first = next(iter(self.values()))
        size = f"{len(first.estimates)} runs of N = {first.predicted.n}"
        failed = [f"{name} in {one.failures}" for name, one in self.items() if one.failures]
        remarks = [
            "Brackets hold the Monte Carlo error in the last digits. Coverage is of 95% intervals.",
            f"Failed runs, which are left out: {', '.join(failed)}."
            if failed
            else "No run failed.",
            *dict.fromkeys(note for one in self.values() for note in one.predicted.notes),
        ]
        last = list(first.truth)[-1]
        return [
            Table(
                f"{name} = {value:g}, over {size}",
                ["method", "mean", "predicted", "std", "predicted", "coverage %"],
                [_row(method, outcome, name) for method, outcome in self.items()],
                remarks if name == last else [],
            )
            for name, value in first.truth.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        first = next(iter(self.values()))
        return {
            "at": first.truth,
            "n": first.predicted.n,
            "runs": len(first.estimates),
            "methods": {name: outcome.to_dict() for name, outcome in self.items()},
        }


def _row(method: str, outcome: Outcome, name: str) -> list[Any]:
    errors = outcome.errors
    return [
        method,
        with_error(outcome.mean[name], errors["mean"][name]),
        f"{outcome.predicted_mean[name]:.4g}",
        with_error(outcome.std[name], errors["std"][name]),
        f"{outcome.predicted_std[name]:.4g}",
        with_error(100 * outcome.coverage[name], 100 * errors["coverage"][name]),
    ]


def with_error(value: float, error: float) -> str:
    """0.0308(7) for 0.0308 ± 0.0007."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return f"{value:.4g}"
    decimals = -math.floor(math.log10(error / 3))
    if not 0 <= decimals <= 6:
        exponent = math.floor(math.log10(max(abs(value), 10 * error)))
        if exponent:
            return f"{with_error(value / 10**exponent, error / 10**exponent)}e{exponent}"
    return f"{value:.{decimals}f}({round(error * 10**decimals)})"
