"""Seeded random Wiener systems, for checks that must not be tuned to one example."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

import symwiener as sw

# Each sensor with the ranges of its parameters, for a signal of unit variance.
SENSORS = {
    "x + c*x**3": {"c": (0.1, 1)},
    "c0 + x + c2*x**2": {"c0": (-1, 1), "c2": (0.2, 1)},
    "x**3": {},
    "x**2": {},
    "sat(x, lo, hi)": {"lo": (-1.5, -0.4), "hi": (0.4, 1.5)},
    "deadzone(x, w)": {"w": (0.2, 1)},
    "relu(x)": {},
    "abs(x)": {},
    "k*sign(x)": {"k": (0.5, 2)},
    "quantize(x, 0.5)": {},
    "exp(x/2)": {},
    "sin(x)": {},
    "k*tanh(x)": {"k": (0.5, 2)},
    "atan(x)": {},
}


@dataclass(frozen=True)
class RandomSystem:
    model: sw.Wiener
    truth: dict[str, float]
    order: int

    def simulate(self, n, rng):
        return sw.simulate(self.model, self.truth, input=sw.Gaussian(var=1), n=n, rng=rng)


def random_system(seed: int) -> RandomSystem:
    """Order 1 to 4 and every sensor in turn, at low or high noise, with everything unknown."""
    rng = np.random.default_rng([2015, seed])
    sensor, ranges = list(SENSORS.items())[seed % len(SENSORS)]
    order = int(rng.integers(1, 5))
    pairs = int(rng.integers(order // 2 + 1))
    complex_poles = rng.uniform(0.3, 0.92, pairs) * np.exp(1j * rng.uniform(0.1, 2.8, pairs))
    real_poles = rng.uniform(-0.8, 0.92, order - 2 * pairs)
    a = np.poly([*complex_poles, *complex_poles.conj(), *real_poles]).real
    b = rng.standard_normal(order)
    b /= np.linalg.norm(lfilter(b, a, np.eye(1, 500)[0]))
    noise = rng.choice([0.05, 0.4])
    truth = {f"b{k}": value for k, value in enumerate(b, 1)}
    truth |= {f"a{k}": value for k, value in enumerate(a[1:], 1)}
    truth |= {name: rng.uniform(*interval) for name, interval in ranges.items()}
    truth |= {"sigma_v": noise * rng.uniform(0.7, 1.4), "sigma_e": noise * rng.uniform(0.4, 1)}
    numerator, denominator = (
        " + ".join(f"{letter}{k}*q**-{k}" for k in range(1, order + 1)) for letter in "ba"
    )
    model = sw.Wiener(f"({numerator})/(1 + {denominator})", sensor)
    if "sign" in sensor:  # a relay hides the scale of its input, unless the noise there is known
        model = model.subs(sigma_v=truth.pop("sigma_v"))
    return RandomSystem(model, {name: float(value) for name, value in truth.items()}, order)
