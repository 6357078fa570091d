"""The examples of the two papers: what was published, what the forms predict, what runs measure.

2015: Wahlberg, Welsh and Ljung, arXiv 1507.05535. 2018: Wahlberg and Ljung, arXiv 1805.09102.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symwiener.display import Report, Table
from symwiener.fitting.storage import json_ready
from symwiener.forms.derivation import derive
from symwiener.model.laws import Gaussian, Uniform
from symwiener.model.wiener import Wiener
from symwiener.studies.monte_carlo import MAX_RUNS, monte_carlo
from symwiener.studies.parallel import Workers
from symwiener.studies.study import Study, with_error
from symwiener.system.simulation import count, generator, simulate

N = 1000

# 2015, Section 5: the mean and standard deviation of Methods 1 to 5.
PUBLISHED_2015 = {
    Gaussian: {
        "ml": (0.5025, 0.0303),
        "pem": (0.5014, 0.0349),
        "ii-zero": (0.4983, 0.0446),
        "ii-unweighted": (0.4977, 0.0554),
        "ii": (0.4982, 0.0418),
    },
    Uniform: {
        "ml": (0.4994, 0.0325),
        "pem": (0.4984, 0.0346),
        "ii-zero": (0.4988, 0.0454),
        "ii-unweighted": (0.4984, 0.0458),
        "ii": (0.4987, 0.0377),
    },
}
# 2018, Section VII: the range of each scaling as the noise grows. Only γ without skew fits.
PUBLISHED_2018: dict[str, dict[str, tuple[float, float]]] = {
    "x**2/2": {"kappa": (1, 2.2), "gamma_no_skew": (1, 1.5)},
    "x**3/3": {"gamma_no_skew": (1, 8)},
}
VARIANCES = (0.1, 0.25, 0.5, 1)  # of both noises; our choice within the paper's range


class Scaling(NamedTuple):
    """κ or γ: its range as the variance s goes from 0 to 1, and what runs measure at s = 1."""

    sensor: str
    name: str
    published: tuple[float, float] | None
    predicted: tuple[float, float]
    measured: tuple[float, float] | None  # with its Monte Carlo error


class Level(NamedTuple):
    """The 2018 example at one variance."""

    sensor: str
    s: float
    std_no_skew: float  # of qml, by the paper's formula
    study: Study


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(Report):
    runs: int
    inputs: dict[Any, Study]  # 2015, by the class of the input's law
    scalings: list[Scaling]
    levels: list[Level]

    def tables(self) -> list[Table]:
        return [*map(self._table_2015, self.inputs), self._scaling_table(), self._level_table()]

    def to_dict(self) -> dict[str, Any]:
        inputs = {
            law.name: {
                method: {"published": {"mean": mean, "std": std}, **study[method].to_dict()}
                for method, (mean, std) in PUBLISHED_2015[law].items()
            }
            for law, study in self.inputs.items()
        }
        levels = [level._replace(study=level.study.to_dict()) for level in self.levels]  # type: ignore[arg-type]
        example = {"scalings": self.scalings, "levels": levels}
        return json_ready({"n": N, "runs": self.runs, "2015": inputs, "2018": example})

    def _table_2015(self, law: Any) -> Table:
        study = self.inputs[law]
        return Table(
            f"Wahlberg, Welsh and Ljung (2015): {law.name} input, {self._size}",
            ["method", "published mean", "measured", "published std", "predicted", "measured"],
            [
                [
                    method,
                    f"{mean:.4f}",
                    _measured(study, method, "mean"),
                    f"{std:.4f}",
                    *_spread(study, method),
                ]
                for method, (mean, std) in PUBLISHED_2015[law].items()
            ],
            [f"The rows are the paper's Methods 1 to 5, and theta is 0.5. {_failures([study])}"],
        )

    def _scaling_table(self) -> Table:
        return Table(
            "Wahlberg and Ljung (2018): scalings at m = 1, as both variances s go from 0 to 1",
            ["sensor", "scaling", "published", "predicted", "measured at s = 1"],
            [
                [
                    *(one.sensor, one.name, _span(one.published), _span(one.predicted)),
                    with_error(*one.measured) if one.measured else "",
                ]
                for one in self.scalings
            ],
            [
                "The published ranges of gamma, where 8 is rough, match only without the skew "
                "term. The measured gamma is N times the variance of qml, times the information."
            ],
        )

    def _level_table(self) -> Table:
        return Table(
            f"The 2018 example: standard deviation of the estimate, {self._size}",
            ["sensor", "s", "qml no skew", "qml predicted", "measured", "ml bound", "measured"],
            [
                [sensor, s, f"{no_skew:.4f}", *_spread(study, "qml"), *_spread(study, "ml")]
                for sensor, s, no_skew, study in self.levels
            ],
            [
                "No figure in this table is a published one. "
                f"{_failures([level.study for level in self.levels])} "
                "Brackets hold the Monte Carlo error in the last digits."
            ],
        )

    @property
    def _size(self) -> str:
        return f"{self.runs} runs of N = {N}"


def reproduce(
    *,
    runs: int = 1000,
    rng: Any = 0,
    workers: Any = None,
    announce: Callable[[str], object] = str,
) -> Reproduction:
    """Run the examples of both papers. `announce` is told of each study as it begins."""
    runs, rng = count(runs, "runs", MAX_RUNS, least=2), generator(rng)
    run = partial(monte_carlo, n=N, runs=runs, rng=rng, workers=Workers.of(workers))
    cubic = Wiener("theta + q**-1", "x**3", var_v="0.2", var_e="0.1")
    inputs, levels = {}, []
    scalings: list[Scaling] = []
    for law, published in PUBLISHED_2015.items():
        announce(f"2015, {law.name} input")
        inputs[law] = run(cubic, {"theta": 0.5}, input=law(var="1/3"), methods=list(published))
    for sensor in PUBLISHED_2018:
        model = Wiener("theta", sensor, var_v="s", var_e="s")
        for s in VARIANCES:
            announce(f"2018, {sensor} at s = {s}")
            study = run(model.subs(s=s), {"theta": 1}, input=np.ones(N), methods=["qml", "ml"])
            variance = _form(model, "gamma_no_skew", s) / (N * _form(model, "fim", s))
            levels.append(Level(sensor, s, math.sqrt(variance), study))
        scalings += _scalings(model, levels[-1], rng)
    return Reproduction(runs, inputs, scalings, levels)


def _scalings(model: Wiener, last: Level, rng: np.random.Generator) -> Iterator[Scaling]:
    qml, scale = last.study["qml"], N * _form(model, "fim", last.s)
    std, error = qml.std["theta"], qml.errors["std"]["theta"]
    measured = {
        "kappa": _measure_kappa(model.subs(s=last.s), rng),
        "gamma_no_skew": None,
        "gamma": (scale * std**2, 2 * scale * std * error),
    }
    for name, found in measured.items():
        predicted = _form(model, name, 1e-12), _form(model, name, last.s)  # 0/0 at s = 0
        yield Scaling(last.sensor, name, PUBLISHED_2018[last.sensor].get(name), predicted, found)


def _measure_kappa(model: Wiener, rng: np.random.Generator) -> tuple[float, float]:
    """κ = (kurtosis − 1)/2 and its error, from records long enough for the tails of a cube."""
    ones = np.ones(250_000)
    outputs = (simulate(model, {"theta": 1}, input=ones, rng=rng)[1] for _ in range(16))
    squares = ((y - y.mean()) ** 2 for y in outputs)
    kappas = np.array([square.var() / (2 * square.mean() ** 2) for square in squares])
    return kappas.mean(), kappas.std(ddof=1) / math.sqrt(len(kappas))


def _form(model: Wiener, name: str, s: float) -> float:
    return float(derive(model).lambdify(name)(m=1, s=s))


def _measured(study: Study, method: str, figure: str) -> str:
    outcome = study[method]
    return with_error(getattr(outcome, figure)["theta"], outcome.errors[figure]["theta"])


def _spread(study: Study, method: str) -> list[str]:
    return [f"{study[method].predicted_std['theta']:.4f}", _measured(study, method, "std")]


def _span(ends: tuple[float, float] | None) -> str:
    return "{:.3g} to {:.3g}".format(*ends) if ends else ""


def _failures(studies: list[Study]) -> str:
    failed = sum(outcome.failures for study in studies for outcome in study.values())
    return f"Failed fits, which are left out: {failed}." if failed else "No fit failed."
