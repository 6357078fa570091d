"""What a fit says about itself in words."""

from collections.abc import Sequence

import numpy as np

from symwiener.criteria.methods import METHODS
from symwiener.fitting.coordinates.symmetry import Reflection
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.state_space import noise_filter

_UNIT_ROOT = 14.1  # n(1 − pole): the 5% point of Dickey and Fuller's test, with an unknown mean
_FLAWS = {
    "taylor1": "uses first-order approximations of the mean and variance",
    "taylor2": "uses second-order approximations of the mean and variance",
    "noise-free": "ignores the process noise",
}
IRREGULAR = (
    "With e absent or uniform, the likelihood of these data has no smooth maximum, so the fit "
    "uses 'qef' in place of 'ml'."
)
ASSUMED = {
    "steady": "The data agree with a start in steady state at the first input, so the fit assumes "
    'one. If the plant was in motion, give initial="unknown".',
    "rest": "The data agree with a start from rest, at u = 0, so the fit assumes one. If the plant "
    'was in motion, give initial="unknown".',
}
NO_STEP = (
    "The input never moves, so the data cannot show what it was before. If it was zero, give "
    'initial="rest". Otherwise begin the record with a row from before the step.'
)
_REFLECTED = (
    "Reflecting m about the vertex of the sensor fits as well. Unless a start or bounds say "
    "otherwise, the fit keeps m on the side of zero."
)
UNCONVERGED = (
    "The fit did not converge, so these values are only the best that it reached. Check the "
    "model against the data, or give start= or bounds=."
)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def ignored(system: System, method: str) -> list[int]:
    """The variances of v, if the method leaves v out."""
    if METHODS[method].approximation != "noise-free":
        return []
    factors = (*system.deviations, *system.variances)
    return [index for index in factors if system.names[index] not in system.model.e.parameters]


def unidentified(
    system: System, method: str, group: Sequence[int], together: Sequence[Sequence[int]] = ()
) -> str:
    """`together` holds the groups of inputs that move together."""
    names = [system.names[index] for index in group]
    if list(group) == ignored(system, method):
        return f"Method {method!r} does not estimate {names[0]}, and takes it as zero."
    advice = "a known value, or change the input or the method."
    if len(names) == 1:
        return (
            f"{names[0]} is not identifiable: with this input it has no effect on what method "
            f"{method!r} matches. Fix it at {advice}"
        )
    paths, causes = system.dynamics.paths, []
    for inputs in together:
        if len({frozenset(group).intersection(paths[k].own) for k in inputs} - {frozenset()}) > 1:
            causes.append(f"{listed([repr(system.model.inputs[k]) for k in inputs])} move together")
    if causes:
        return (
            f"{listed(names)} are not identifiable: the inputs {', and '.join(causes)}, so the "
            "data show only their joint effect. Fix one of the parameters at a known value, leave "
            "an input out, or vary the inputs independently."
        )
    return (
        f"{listed(names)} are not identifiable: with this input, method {method!r} cannot tell "
        f"them apart. Fix one of them at {advice}"
    )


def strayed(method: str) -> str:
    cause = "What it matches says too little about these parameters: use 'ml', or fix some of them."
    if method == "ml":
        cause = "A few samples may be far from the noise laws: look for glitches in the residuals."
    return f"The estimates of method {method!r} do not explain the data, though others do. {cause}"


def feedback(system: System, method: str) -> str:
    need = "a noise model"
    if system.has_coloured_noise:
        uses_colour = METHODS[method].filters(system)
        need = "a noise filter that leaves them white" if uses_colour else "method 'ml'"
    return (
        "The input follows the errors, as it does under feedback, and the errors are coloured. "
        f"Together these bias the estimates. The fit needs {need}, or data taken in open loop. "
        "If the loop was open, u may be logged later than y: shift it."
    )


def on_slow_noise(system: System, method: str, theta: Array, n: int) -> list[str]:
    """Of an estimated pole that could as well be 1."""
    said, laws = [], {"v": system.model.v, "e": system.model.e}
    for name, law in laws.items() if METHODS[method].filters(system) else ():
        if not law.drifts and set(system.indices_in(law.transfer.denominator)) & {*system.colours}:
            poles = noise_filter(law, system.symbols).poles(theta)
            if n * np.abs(1 - poles).min() < _UNIT_ROOT:
                said.append(
                    f"The filter of {name} has a pole that these data cannot tell from 1. Such a "
                    "noise hides its own level, so an offset may have no finite interval. If it "
                    'is a drift, give it the factor "1/(1 - 1/q)" in place of that pole.'
                )
    return said


def on_method(system: System, method: str, is_robust: bool) -> list[str]:
    said = []
    if flaw := _FLAWS.get(METHODS[method].approximation):
        said.append(
            f"Method {method!r} {flaw}, so in general its estimates are biased. The intervals "
            "cover their spread and not that bias, which `accuracy` gives."
        )
    elif is_robust:
        said.append(
            "The standard errors come from the residuals, and allow for serial correlation and for "
            "a noise level other than the model's."
        )
    if system.has_coloured_noise and not METHODS[method].filters(system):
        said.append(f"Method {method!r} reads each sample alone, and makes no use of the colour.")
        if names := [system.names[index] for index in system.colours]:
            said.append(
                f"It sees {listed(names)} only through the variance of the noise, so it cannot "
                "tell the sign of a pole or a zero. Use 'ml' for those."
            )
    return said


def reflected(system: System, reflection: Reflection, theta: Array) -> str:
    if reflection.vertex:
        return _REFLECTED
    signs, chosen = reflection.signs, theta[reflection.signs.argmin()] >= 0
    names = [name for name, sign in zip(system.names, signs, strict=True) if sign < 0]
    choice = f"the positive root, {names[0]} ≥ 0" if chosen else "the sign of the start or bounds"
    if len(names) == 1:
        return f"Only {names[0]}² can be seen, and not its sign. The fit takes {choice}."
    return f"Changing the signs of {listed(names)} together fits as well. The fit takes {choice}."


def on_bound(name: str) -> str:
    return f"{name} ended on its bound, where its interval is one-sided."
