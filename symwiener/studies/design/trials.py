"""The accuracy of one experiment, for each choice of its settings."""

from dataclasses import dataclass, replace
from typing import Any

from symwiener.criteria.criterion import Options
from symwiener.criteria.methods import method_named
from symwiener.model.wiener import Wiener
from symwiener.studies.accuracy import Accuracy, Forecast
from symwiener.studies.accuracy.long_record import LENGTH
from symwiener.studies.design.box_search import Point
from symwiener.system.compiled import system_of
from symwiener.system.simulation import Simulator, input_at, input_parameters, step_of

# Where no formula gives the accuracy, every trial sees the same draws of a shorter record. Their
# error moves the optimum a little, which costs only its square.
_TRIAL_LENGTH = LENGTH // 4


@dataclass
class Trials:
    """Everything but the values that are being chosen."""

    model: Wiener
    at: dict[str, float]
    input: Any
    n: int | None
    dt: Any
    t: Any
    method: str
    options: Options

    def __post_init__(self) -> None:
        self._system = system_of(self.model, step_of(self.model, self.dt, self.t))
        self._forecasts: dict[Point, Forecast] = {}  # for the latest input
        self._input_names = input_parameters(self.input)
        # The forms with the symbols left in serve every trial, unless the estimator itself depends
        # on which parameters are unknown, as an auxiliary model and a biased method's limit do.
        method = method_named(self.method)
        self._keeps_symbols = not (
            method.is_biased or method.is_indirect or self._system.has_coloured_noise
        )

    def __call__(self, values: dict[str, float]) -> Accuracy:
        if not self._keeps_symbols:
            return self._fixed(values, _TRIAL_LENGTH)
        at = self.at | values
        if (key := tuple(at[name] for name in self._input_names)) not in self._forecasts:
            self._forecasts = {key: self._forecast(self.model, values, LENGTH)}
        return self._forecasts[key](self._system.theta(at, also=self._input_names))

    def final(self, values: dict[str, float]) -> Accuracy:
        """Of the model with these values in place."""
        if not self._keeps_symbols:
            return self._fixed(values, LENGTH)
        return self(values).of_part(self._fixed_model(values))

    def fixed_input(self, values: dict[str, float]) -> Any:
        return input_at(self.input, self.at | values)

    def _fixed_model(self, values: dict[str, float]) -> Wiener:
        own = {name: value for name, value in values.items() if name in self.model.parameters}
        return self.model.subs(**own) if own else self.model

    def _fixed(self, values: dict[str, float], length: int) -> Accuracy:
        forecast = self._forecast(self._fixed_model(values), values, length)
        return forecast(forecast.truth.theta)

    def _forecast(self, model: Wiener, values: dict[str, float], length: int) -> Forecast:
        at = {name: (self.at | values)[name] for name in model.parameters}
        truth = Simulator(model, at, self.fixed_input(values), self.n, self.dt, self.t)
        return Forecast(truth, self.method, replace(self.options, input=truth.law), values, length)
