"""One wording for a job that does not take some extension of the papers' model."""

from symwiener.errors import SymwienerError
from symwiener.model.continuous import ContinuousTransfer, is_in_s
from symwiener.model.wiener import Wiener

SEVERAL, ACTUATOR, INTEGRATOR = "several inputs", "an actuator", "an integrator"


def refuse(model: Wiener, extensions: tuple[str, ...], job: str, instead: str) -> None:
    """If the model has any of these `extensions`."""
    has = set(model.extensions)
    in_s = (path.dynamics for path in model.paths if is_in_s(path.dynamics))
    if any(ContinuousTransfer.of(dynamics).integrators for dynamics in in_s):
        has.add(INTEGRATOR)
    if found := [name for name in extensions if name in has]:
        raise SymwienerError(f"{job} does not take a model with {' and '.join(found)}; {instead}")
