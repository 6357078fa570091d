"""The settings that give the most accurate estimates."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from symwiener.criteria.criterion import Options
from symwiener.display import Report, Table
from symwiener.errors import SymwienerError
from symwiener.fitting.notes import listed
from symwiener.fitting.storage import json_ready
from symwiener.model.wiener import Wiener
from symwiener.studies.accuracy import Accuracy
from symwiener.studies.accuracy.merit import criterion_named, mean_square_error
from symwiener.studies.design.box_search import GRIDS, Minimum, Point, global_minimum
from symwiener.studies.design.trials import Trials
from symwiener.system.compiled import named, parameter_values, system_of
from symwiener.system.simulation import input_parameters, step_of


@dataclass(frozen=True, repr=False, eq=False)
class Design(Report):
    """The best `values`, and the `accuracy` that they give."""

    values: dict[str, float]
    bounds: dict[str, Point]
    criterion: str
    input: Any  # with numbers for all its symbols
    accuracy: Accuracy
    notes: tuple[str, ...]

    @property
    def model(self) -> Wiener:
        """The model to fit, with the chosen values in place."""
        return self.accuracy.model

    @property
    def on_bound(self) -> dict[str, str]:
        """'lower' or 'upper', for each symbol whose bound is its best value."""
        return _on_bound(self.values, self.bounds)

    def tables(self) -> list[Table]:
        title = f"{self.criterion}-optimal design for {self.accuracy.method}"
        rows: list[Any] = [[name, value, *self.bounds[name]] for name, value in self.values.items()]
        chosen = Table(title, ["symbol", "value", "lower", "upper"], rows, self.notes)
        return [chosen, *self.accuracy.tables()]

    def to_dict(self) -> dict[str, Any]:
        fields = ("values", "bounds", "on_bound", "criterion", "notes")
        content = {name: getattr(self, name) for name in fields}
        return json_ready(content) | {"accuracy": self.accuracy.to_dict()}


def design(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    over: Mapping[str, tuple[float, float]],
    n: int | None = None,
    dt: Any = None,
    t: Any = None,
    method: str = "ml",
    criterion: str = "D",
    lags: int | None = None,
    simulations: int | None = None,
) -> Design:
    """Choose the symbols in `over`, each within its bounds, so that `method` is most accurate.

    They may stand in the sensor, an actuator, the offset or an input's law, and count as known.
    Criterion "A" is the trace, and "D" the determinant, of cov + bias biasᵀ of the other
    parameters, whose true values `at` gives. A law gives `n` samples, 1000 by default.
    `input`, `dt` and `t` are as for `accuracy`.
    """
    criterion, system = criterion_named(criterion), system_of(model, step_of(model, dt, t))
    symbols = [*system.names, *input_parameters(input)]
    bounds = _checked_bounds(symbols, over)
    unknown = [name for name in system.names if name not in bounds]
    if not unknown:
        raise SymwienerError(
            "over names every parameter of the model, which leaves none to estimate. It should "
            "name only the settings that you can choose."
        )
    given = parameter_values(symbols, named(symbols, at) | dict.fromkeys(bounds, 0.0))
    options = Options.of(None, lags, simulations, 0)
    trials = Trials(model, given, input, n, dt, t, method, options)
    refusals: Counter[str] = Counter()
    blind_spots: Counter[str] = Counter()

    def cost(point: Point) -> float:
        try:
            found = trials(dict(zip(bounds, point, strict=True)))
        except SymwienerError as error:
            refusals[str(error)] += 1
            return math.inf
        if 0 < (square := mean_square_error(found, unknown, criterion)) < math.inf:
            return math.log(square)
        blind_spots[" ".join(found.notes) or "Without noise there is no error to reduce."] += 1
        return math.inf

    best = global_minimum(cost, list(bounds.values()))
    if best.cost == math.inf:
        if not blind_spots:
            raise SymwienerError(refusals.most_common(1)[0][0])
        raise SymwienerError(
            f"There is no optimum: no value of {listed(list(bounds))} that was tried within the "
            f"bounds will do. {blind_spots.most_common(1)[0][0]}"
        )
    values = dict(zip(bounds, best.point, strict=True))
    accuracy, notes = trials.final(values), tuple(_remarks(best, values, bounds))
    return Design(values, bounds, criterion, trials.fixed_input(values), accuracy, notes)


def _checked_bounds(symbols: list[str], over: Any) -> dict[str, Point]:
    if not isinstance(over, Mapping) or not over:
        raise SymwienerError("over must name what to choose, with bounds, as in {'a': (0.1, 5)}.")
    if len(over) > max(GRIDS):
        raise SymwienerError(
            f"over names {len(over)} symbols, and the limit of the global search is {max(GRIDS)}. "
            "Fix some with subs."
        )
    if strangers := [str(name) for name in over if str(name) not in symbols]:
        raise SymwienerError(
            f"over names {strangers[0]!r}, but the symbols of the model and the input are "
            f"{', '.join(dict.fromkeys(symbols)) or 'none'}. Write it into the sensor, the offset "
            "or the input, as in Gaussian(var='power', mean='level')."
        )
    return {str(name): checked_interval(str(name), pair) for name, pair in over.items()}


def checked_interval(name: str, pair: Any) -> tuple[float, float]:
    try:
        low, high = map(float, pair)
        if 0 < high - low < math.inf:
            return low, high
    except (TypeError, ValueError, OverflowError):
        pass
    raise SymwienerError(
        f"The bounds of {name} must be two finite numbers (low, high) with low < high, not "
        f"{pair!r}. An unbounded range can be neither searched nor drawn, and may hold no optimum."
    )


def _on_bound(values: dict[str, float], bounds: dict[str, Point]) -> dict[str, str]:
    sides = {name: dict(zip(bounds[name], ("lower", "upper"), strict=True)) for name in values}
    return {name: sides[name][value] for name, value in values.items() if value in sides[name]}


def _remarks(best: Minimum, values: dict[str, float], bounds: dict[str, Point]) -> Iterator[str]:
    names = list(values)
    for name, side in _on_bound(values, bounds).items():
        yield (
            f"{name} lies on its {side} bound: the bound sets this value, and without it there "
            "may be no optimum."
        )
    for name in (names[axis] for axis in best.flat):
        yield f"There is no optimum in {name}: the criterion is flat, so any value will do."
    for name in (names[axis] for axis in best.at_edge):
        yield (
            f"{name} lies next to values at which the model does not exist or cannot be "
            "identified. They set this value, as a bound would."
        )
    if best.rivals:
        points = (zip(names, point, strict=True) for point in best.rivals[:3])
        places = "; ".join(", ".join(f"{k} = {v:.4g}" for k, v in point) for point in points)
        yield f"The optimum is not unique. As good: {places}."
    if not best.is_resolved:
        yield (
            "The criterion has more valleys than the search could follow, so a better design may "
            "exist. Narrow the bounds."
        )
