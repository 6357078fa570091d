"""A fitted model at one step, in no language yet."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symwiener.codegen.plan import Listing, make_listing
from symwiener.codegen.selection import select
from symwiener.errors import SymwienerError
from symwiener.fitting.plant.realisation import Sampled, sampled
from symwiener.fitting.result import Fit
from symwiener.forms.derivation import derive
from symwiener.model.symbols import x
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import derivative
from symwiener.system.arguments import checked_step
from symwiener.system.compiled import System
from symwiener.system.inputs import Clock

MAX_LAG = 10**6  # samples of one input that the state holds


@dataclass(frozen=True)
class SimulatorPlan:
    """m = offset + Σ paths, and y = mean(m)."""

    listing: Listing  # whose routines are `mean`, in m, and any `actuator0`, `actuator1`, … in x
    values: dict[str, float]  # of their other arguments
    paths: list[Sampled]
    offset: float

    @classmethod
    def of(cls, fit: Fit, dt: Any) -> "SimulatorPlan":
        dt = fit.dt if dt is None else checked_step(dt)
        if dt is None and fit.model.is_continuous:
            raise SymwienerError(
                "The dynamics are in s and the fit's steps were uneven, so give the simulator's "
                "step in seconds as dt= (--dt on the command line)."
            )
        system, theta = fit.system_at(Clock(1, dt)), fit.theta
        if system.dynamics.dead_time(theta) > MAX_LAG * (dt or 1.0):
            raise SymwienerError(
                f"The dead time is over the limit of {MAX_LAG:,} samples. Give a longer dt."
            )
        paths = [sampled(path, theta, dt or 1.0) for path in system.dynamics.paths]
        if not all(np.isfinite(part).all() for path in paths for part in path.filter):
            raise SymwienerError(f"The dynamics overflow in a step of {dt} s. Give a shorter dt.")
        listing = replace(_curves(system), header=_header(fit, system, dt))
        return cls(listing, fit.params, paths, system.dynamics.offset(theta))

    def has_actuator(self, index: int) -> bool:
        return any(one.name == f"actuator{index}" for one in self.listing.routines)


def _curves(system: System) -> Listing:
    model = system.model
    is_linear = model.sensor.is_polynomial(x) and not derivative(model.sensor, x).has(x)
    if model.v.drifts and not is_linear:
        raise SymwienerError(
            "v drifts, so behind a nonlinear sensor the mean of y changes with time and has no "
            "steady state. Give the filter of v a pole inside the unit circle."
        )
    bare = Wiener("1", model.sensor, v=model.v.settling(), e=model.e.settling())
    listing = make_listing(select(derive(bare), ["mean"]))
    paths = enumerate(system.dynamics.paths)
    if actuators := {f"actuator{k}": path.actuator for k, path in paths if path.has_actuator}:
        routines = make_listing(select(actuators, None)).routines
        return replace(listing, routines=(*routines, *listing.routines))
    return listing


def _header(fit: Fit, system: System, dt: float | None) -> tuple[str, ...]:
    model = fit.model
    step = f"{dt!r} s, over which each input is held" if dt else "one sample of the fitted data"
    names = ", ".join(json.dumps(name, ensure_ascii=False) for name in model.inputs)
    lines = [
        "A fitted Wiener system as a simulator, written by symwiener.",
        "y = f(m + v) + e, where m = offset + the sum of G h(u). A step returns the mean of y.",
        "",
        f"Model: {model!r}",
        "Estimates: " + ", ".join(f"{name}={value:.6g}" for name, value in fit.params.items()),
        f"Step: {step}.",
        *([f"Inputs, in order: {names}."] if names else []),
    ]
    if system.dynamics.integrators:
        lines.append(
            "An integrator has no steady state. Its level starts at zero, so with no other input m "
            "starts at the offset, and it ramps from there."
        )
    return (*lines, *(f"Warning: {fault}" for fault in fit.faults))
