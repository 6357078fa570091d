"""Sensors and input laws side by side, measured against the linear sensor."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from symwiener.display import Report, Table
from symwiener.display.progress import track
from symwiener.errors import SymwienerError
from symwiener.fitting.storage import json_ready
from symwiener.model.grammar import Value, to_text
from symwiener.model.input_laws import as_law
from symwiener.model.wiener import Wiener
from symwiener.studies.accuracy import Accuracy, accuracy
from symwiener.studies.accuracy.merit import criterion_named, mean_square_error
from symwiener.system.compiled import parameter_values, system_of
from symwiener.system.simulation import input_parameters, step_of


class Entry(NamedTuple):
    sensor: str
    input: str
    accuracy: Accuracy
    efficiency: float  # the linear sensor's mean-square error under the same input, over this one's


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Report):
    """For each input, the linear sensor and then the others."""

    entries: tuple[Entry, ...]
    parameters: tuple[str, ...]  # those that are judged
    criterion: str

    def tables(self) -> list[Table]:
        first = self.entries[0].accuracy
        columns = {"sensor": [entry.sensor for entry in self.entries]}
        if len({entry.input for entry in self.entries}) > 1:
            columns["input"] = [entry.input for entry in self.entries]
        for name in self.parameters:
            columns[f"std {name}"] = [f"{e.accuracy.stderr[name]:.4g}" for e in self.entries]
            if any(biases := [entry.accuracy.bias[name] for entry in self.entries]):
                columns[f"bias {name}"] = [f"{bias:.3g}" for bias in biases]
        columns["efficiency"] = [f"{entry.efficiency:.3g}" for entry in self.entries]
        notes = [
            f"Efficiency is by the {self.criterion} criterion, against the linear sensor under the "
            "same input. At 2, the mean-square error is half as large.",
            *dict.fromkeys(
                f"{entry.sensor}: {note}" for entry in self.entries for note in entry.accuracy.notes
            ),
        ]
        title = f"Accuracy of {first.method} at N = {first.n}"
        return [Table(title, list(columns), list(zip(*columns.values(), strict=True)), notes)]

    def to_dict(self) -> dict[str, Any]:
        entries = [e._asdict() | {"accuracy": e.accuracy.to_dict()} for e in self.entries]
        return json_ready({"criterion": self.criterion, "entries": entries})


def compare(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    sensors: Sequence[Value] | None = None,
    n: int | None = None,
    dt: Any = None,
    t: Any = None,
    method: str = "ml",
    criterion: str = "D",
    lags: int | None = None,
    simulations: int | None = None,
) -> Comparison:
    """The accuracy of `method` with each of `sensors` in the model's place, under each input.

    `input` is a law, a list of laws, or one sequence, each by name for several inputs. Only the
    parameters of the dynamics, the actuators and the offset are judged. Those of a sensor or a
    noise are estimated too, at whatever that costs. `dt` and `t` are as for `accuracy`.
    """
    criterion, system = criterion_named(criterion), system_of(model, step_of(model, dt, t))
    if not (judged := tuple(system.names[index] for index in system.dynamic)):
        raise SymwienerError("The dynamics and the offset have no parameter to compare on.")
    if sensors is not None and (isinstance(sensors, str) or not hasattr(sensors, "__iter__")):
        sensors = [sensors]
    models = dict.fromkeys(
        model.replace(sensor=sensor)
        for sensor in ["x", *([model.sensor] if sensors is None else sensors)]
    )
    inputs = _inputs(input)
    groups = (*(one.parameters for one in models), *map(input_parameters, inputs))
    values = parameter_values([name for group in groups for name in group], at)
    entries, settings = [], {"n": n, "dt": dt, "t": t, "lags": lags, "simulations": simulations}
    cases = list(product(inputs, models))
    for law, one in track(cases, len(cases), "Comparison"):
        own = {name: values[name] for name in (*one.parameters, *input_parameters(law))}
        found = accuracy(one, own, input=law, method=method, **settings)
        square = mean_square_error(found, judged, criterion)
        if one is cases[0][1]:
            yardstick = square
        label = repr(law).replace("sw.", "") if as_law(law) else "given"
        efficiency = yardstick / square if square else math.nan
        entries.append(Entry(to_text(one.sensor), label, found, efficiency))
    return Comparison(tuple(entries), judged, criterion)


def _inputs(input: Any) -> list[Any]:
    given = input if isinstance(input, list | tuple) else [input]
    return list(map(as_law, given)) if given and all(map(as_law, given)) else [input]
