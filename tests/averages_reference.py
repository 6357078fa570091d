"""Product rules over the input and the process noise, which know nothing of cumulants."""

import numpy as np
from numpy.polynomial import Polynomial, hermite_e, laguerre, legendre

import symwiener as sw

LAWS = {law.name: law for law in (sw.Gaussian, sw.Uniform, sw.Binary, sw.Laplace)}


def rule(name, size):
    """Nodes and weights at unit variance, exact for polynomials below degree 2 size."""
    if name == "binary":
        return np.array([-1.0, 1.0]), np.full(2, 0.5)
    if name == "laplace":
        nodes, weights = laguerre.laggauss(size)
        return np.r_[-nodes, nodes] / 2**0.5, np.r_[weights, weights] / 2
    nodes, weights = (hermite_e.hermegauss if name == "gaussian" else legendre.leggauss)(size)
    return nodes * (1 if name == "gaussian" else 3**0.5), weights / weights.sum()


def input_grid(law, samples, size=30):
    """A row for each of u(t), u(t − 1), …, and the weight of each column."""
    nodes, weights = rule(law.name, size)
    grid = np.indices([len(nodes)] * samples).reshape(samples, -1)
    return float(law.mean) + float(law.std) * nodes[grid], weights[grid].prod(axis=0)


def v_rule(model, size=8):
    nodes, weights = rule(model.v.name, size)
    return float(model.v.std) * nodes, weights


def random_case(seed):
    """A cubic behind two unknown taps and perhaps a known one, under any two laws."""
    rng, laws = np.random.default_rng(seed), list(LAWS.values())
    taps = rng.uniform(0.3, 0.8, 2 + seed % 2).round(2) * rng.choice([-1, 1], 2 + seed % 2)
    sensor = Polynomial([rng.uniform(-1, 1), 1, rng.uniform(-0.3, 0.3), rng.uniform(0.1, 0.3)])
    sensor = Polynomial(sensor.coef.round(2))
    text = " + ".join(f"({c})*x**{k}" for k, c in enumerate(sensor.coef))
    dynamics = "a + b/q" + "".join(f" + ({tap})/q**2" for tap in taps[2:])
    model = sw.Wiener(dynamics, text, v=laws[rng.integers(4)](var="0.1"), var_e="0.2")
    law = laws[seed % 4](var="0.5", mean=str(rng.integers(3) / 4))
    return model, law, {"a": taps[0], "b": taps[1]}, taps, sensor
