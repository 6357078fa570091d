"""How often a default fit is right: too slow for the tests, which run smaller versions."""

import warnings
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks.systems import random_system
from symwiener.fitting.coordinates.symmetry import mirror
from symwiener.studies.parallel import parallel_map
from symwiener.system.compiled import system_of

UNIT, COLOUR = sw.Gaussian(var=1), "0.6/(1 - 0.8/q)"
CUBIC = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)


def hagenblad() -> None:
    model = sw.Wiener("q**-1/(1 + a*q**-1)", "poly(x, 2)")
    truth = {"a": 0.5, "c0": 0, "c1": 1, "c2": 1, "sigma_v": 2, "sigma_e": 1}
    study = sw.monte_carlo(model, truth, input=UNIT, runs=200, methods=["ml", "oe"], rng=0)
    ml = study["ml"]
    ratios = [ml.std[name] / ml.predicted_std[name] for name in truth]
    bias = max(abs(ml.mean[name] - truth[name]) / ml.std[name] for name in truth)
    print(
        f"Six unknowns, 200 runs: {ml.failures} fail; spread {min(ratios):.2f} to "
        f"{max(ratios):.2f} times the bound; bias at most {bias:.2f} of the spread; "
        f"oe puts c0 at {study['oe'].mean['c0']:.2f}"
    )


def unaided(seed: int) -> tuple[float, np.ndarray]:
    """Nats by which a fit with no start trails one from the truth, and its errors in s.e."""
    system = random_system(seed)
    u, y = system.simulate(1000, seed)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        default, helped = (sw.fit(system.model, u, y, start=s) for s in (None, system.truth))
    truth, signs = system.truth, mirror(system_of(system.model))
    images = [truth]
    if signs is not None:
        images.append({k: s * truth[k] for k, s in zip(default.params, signs, strict=True)})
    errors = min((np.abs(deviates(default, image)) for image in images), key=np.sum)
    return helped.diagnosis.loglik - default.diagnosis.loglik, errors


def random_systems(first: int = 8000) -> None:
    gaps, errors = zip(
        *parallel_map(unaided, range(first, first + 200), None, "Systems"), strict=True
    )
    z = np.concatenate(errors)
    print(
        f"200 random systems: {sum(gap < 0.1 for gap in gaps)} within 0.1 nat, worst "
        f"{max(gaps):.2f}; coverage {np.mean(z < 1.96):.1%} of {len(z)} parameters, worst "
        f"{np.nanmax(z):.1f} s.e."
    )


def coloured(method: str, seed: int) -> list[float]:
    law = sw.Gaussian(var=1 / 3, filter=COLOUR)
    plant = sw.Wiener(CUBIC.dynamics, "x**3", v=sw.Gaussian(var=0.2, filter=COLOUR), var_e=0.1)
    u, y = sw.simulate(plant, {"theta": 0.5}, input=law, n=2000, rng=seed)
    return deviates(sw.fit(CUBIC, u, y, method=method, input=law), {"theta": 0.5})


def damaged(damage: str, seed: int) -> list[float]:
    model, rng = sw.Wiener("b/(q - a)", "x + x**3/5"), np.random.default_rng(seed)
    truth = {"a": 0.8, "b": 0.6, "sigma_v": 0.3, "sigma_e": 0.2}
    u, y = sw.simulate(model, truth, input=UNIT, n=1000, rng=rng)
    if damage == "ten experiments":
        return deviates(sw.fit(model, np.split(u, 10), np.split(y, 10)), truth)
    return deviates(sw.fit(model, u, np.where(rng.random(1000) < 0.2, np.nan, y)), truth)


def deviates(fit: sw.Fit, truth: dict[str, float]) -> list[float]:
    """The errors, on a scale that has the interval's end on the side of the truth at 1.96."""
    low, high = np.transpose([fit.conf_int()[name] for name in truth])
    values = np.array([fit.params[name] for name in truth])
    errors = values - list(truth.values())
    return (1.96 * errors / (np.where(errors > 0, values - low, high - values) + 1e-300)).tolist()


def coverage(title: str, trial: partial, runs: int) -> None:
    z = np.array(parallel_map(trial, range(runs), None, title))
    shares = ", ".join(f"{share:.1%}" for share in (np.abs(z) < 1.96).mean(0))
    print(
        f"{title}, {runs} runs: coverage {shares}; bias at most {np.abs(z.mean(0)).max():.2f} s.e."
    )


def main() -> None:
    hagenblad()
    random_systems()
    for method in ("ml", "qef", "qml", "pem", "ii", "ii-conditional"):
        coverage(f"Undeclared colour, {method}", partial(coloured, method), 1000)
    for damage in ("a fifth missing", "ten experiments"):
        coverage(damage.capitalize(), partial(damaged, damage), 400)


if __name__ == "__main__":
    main()
