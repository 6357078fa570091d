"""The name of each form, and what it means. One that takes arguments has them after colons."""

import re
from typing import Any, NamedTuple

from symwiener.errors import SymwienerError

CONDITIONAL = {
    "mean": "Mean of y given m",
    "variance": "Variance of y given m",
    "third_moment": "Third central moment of y given m",
    "fourth_moment": "Fourth central moment of y given m",
    "fim": "Gaussian information about m, from the exact moments",
    "fim_taylor1": "Gaussian information about m, to first order in v",
    "fim_taylor2": "Gaussian information about m, to second order in v",
    "kappa": "Kurtosis scaling",
    "gamma": "Variance scaling",
    "gamma_no_skew": "Variance scaling without the skew term, as published",
    "predictor": "Mean of y given the input",
}
AVERAGED = {
    "bla": "Best linear approximation, one entry for each lag",
    "bla_gain": "Bussgang's gain",
    "bla_jacobian": "Derivative of the BLA in the parameters",
    "bla_cov": "Long-run covariance of the estimated BLA",
}
# These take longer, so they are exported and shown only when they are asked for.
ON_REQUEST = {
    "fisher": "Fisher information about m",
    "asymptotic_cov": "N times the covariance of the estimate",
    "asymptotic_bias": "Bias of the estimate, as a series in the size of v",
    "autocovariance": "Autocovariance of y",
    "bla_response": "Frequency response of the best linear approximation",
    "distortion": "Spectrum of what the best linear approximation leaves of y",
    "series": "Series in the size of v",
}
IN_FREQUENCY = ("bla_response", "distortion")
MEANINGS = CONDITIONAL | AVERAGED | ON_REQUEST
# The arguments of each form that takes some, with the values that a bare name stands for.
ARGUMENTS: dict[str, dict[str, Any]] = {
    "asymptotic_cov": {"method": "ii"},
    "asymptotic_bias": {"method": "oe", "order": 2},
    "autocovariance": {"lag": 1},
    "series": {"name": "variance", "order": 2},
}


class FormName(NamedTuple):
    """As text it is `mean`, `asymptotic_cov:pem` or `series:asymptotic_cov:pem:2`."""

    base: str
    arguments: tuple[Any, ...] = ()

    @staticmethod
    def of(text: Any, /, *given: Any, **keywords: Any) -> "FormName":
        base, *words = text.split(":") if isinstance(text, str) else [""]
        if base not in MEANINGS:
            raise SymwienerError(f"there is no form {text!r}; choose from {', '.join(MEANINGS)}")
        values: list[Any] = [
            *(int(w) if re.fullmatch(r"-?[0-9]{1,9}", w) else w for w in words),
            *given,
        ]
        if base == "series" and values:
            order = [values.pop()] if len(values) > 1 and not isinstance(values[-1], str) else []
            inner = FormName.of(*values, **{k: keywords.pop(k) for k in {*keywords} - {"order"}})
            if inner.base == "series":
                raise SymwienerError("a series is of a form, not of another series")
            values = [str(inner), *order]
        defaults = ARGUMENTS.get(base, {})
        chosen: dict[str, Any] = defaults | dict(zip(defaults, values, strict=False)) | keywords
        if len(values) > len(defaults) or len(chosen) > len(defaults):
            raise SymwienerError(f"{base} takes {' and '.join(defaults) or 'no arguments'}")
        for key, value in chosen.items():
            is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
            if not (isinstance(value, str) if isinstance(defaults[key], str) else is_whole):
                raise SymwienerError(f"{key} must be like {defaults[key]!r}, not {value!r}")
        return FormName(base, tuple(v if isinstance(v, str) else int(v) for v in chosen.values()))

    @property
    def inner(self) -> "FormName":
        """The form of which this is a series, or else this one."""
        return FormName.of(self.arguments[0]) if self.base == "series" else self

    @property
    def is_conditional(self) -> bool:
        """Whether it belongs to one sample, and so to no law of the input."""
        return self.inner.base in (*CONDITIONAL, "fisher")

    @property
    def meaning(self) -> str:
        if self.base == "series":
            return f"{self.inner.meaning}, as a series to order {self.arguments[1]} in v"
        pairs = zip(ARGUMENTS.get(self.base, ()), self.arguments, strict=True)
        return ", ".join([MEANINGS[self.base], *(f"{key} {value}" for key, value in pairs)])

    def __str__(self) -> str:
        return ":".join(map(str, (self.base, *self.arguments)))
