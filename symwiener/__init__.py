"""Exact closed forms and estimators for stochastic Wiener systems.

z(t) = G(q, θ) u(t) + v(t)        y(t) = f(z(t)) + e(t)
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "FitError": "errors",
    "FitWarning": "errors",
    "SymwienerError": "errors",
    "Binary": "model.laws",
    "Gaussian": "model.laws",
    "Laplace": "model.laws",
    "Uniform": "model.laws",
    "Wiener": "model.wiener",
    "Forms": "forms",
    "derive": "forms",
    "simulate": "estimators.simulation",
    "fit": "estimators.fitting",
    "Fit": "estimators.result",
    "load": "estimators.result",
    "loglik": "estimators.density",
    "accuracy": "studies.accuracy",
    "monte_carlo": "studies.monte_carlo",
    "design": "studies.design",
    "compare": "studies.comparison",
    "identify": "studies.identify",
    "export": "codegen",
}
__all__ = sorted([*_HOMES, "plots"])


def __getattr__(name: str) -> Any:
    """Import each public name on first use, so that `import symwiener` is instant."""
    if name == "plots":
        return import_module("symwiener.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'symwiener' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symwiener.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
