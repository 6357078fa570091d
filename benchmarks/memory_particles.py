"""`loglik` under noise of higher orders, beside a bootstrap filter with 400,000 particles."""

import numpy as np

import symwiener as sw
from tests.filter_reference import particle_log

SENSORS = {
    "x**3": lambda z: z**3,
    "x**2": np.square,
    "sat(x, 0.7)": lambda z: z.clip(-0.7, 0.7),
    "sign(x)": np.sign,
}
V = sw.Gaussian(0.05, filter="(1 + 0.5/q)/(1 - 1.2/q + 0.5/q^2)")
E = sw.Gaussian(0.04, filter="(1 - 0.3/q)/(1 - 0.6/q)")
NOISES = ([1, 0.5], [1, -1.2, 0.5], 0.05), ([1, -0.3], [1, -0.6], 0.04)

if __name__ == "__main__":
    print("| Sensor | Mean difference, nats a sample | Its standard error |\n|---|---:|---:|")
    for sensor, f in SENSORS.items():
        model = sw.Wiener("1", sensor, v=V, e=E)
        u, y = sw.simulate(model, input=sw.Gaussian(var=0.4), n=300, rng=0)
        particles = particle_log(f, *NOISES, u, y, 400_000, np.random.default_rng(1))
        gaps = sw.loglik(model, {}, u, y) - particles
        print(f"| `{sensor}` | {gaps.mean():+.4f} | {gaps.std() / len(y) ** 0.5:.4f} |", flush=True)
