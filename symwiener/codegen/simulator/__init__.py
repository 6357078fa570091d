"""A fit as a stand-alone simulator: `plan` describes it, and a `Dialect` writes it."""

from typing import Any

from symwiener.codegen.simulator.dialects import DIALECTS
from symwiener.codegen.simulator.plan import SimulatorPlan
from symwiener.errors import SymwienerError
from symwiener.fitting.result import Fit


def render(fit: Any, language: str, names: Any, dt: Any) -> str:
    if not isinstance(fit, Fit):
        raise SymwienerError(f"a simulator needs a fit from sw.fit, not a {type(fit).__name__}")
    if language not in DIALECTS:
        raise SymwienerError(
            f"a fit is exported as {', '.join(DIALECTS)}; for {language}, use fit.tables(), or "
            "export sw.derive(fit.model)"
        )
    if names is not None:
        raise SymwienerError("names chooses among forms, but a fit is exported whole; leave it out")
    return DIALECTS[language](SimulatorPlan.of(fit, dt)).source()
