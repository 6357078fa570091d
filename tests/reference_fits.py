"""Seeded fits whose results in version 0.2.0 are frozen in data/reference-fits.json."""

import numpy as np
from examples import CUBIC, GAUSSIAN, HAGENBLAD, HAGENBLAD_TRUTH, THETA, UNIT

import symwiener as sw

METHODS = [
    "ml",
    "qef",
    "qml",
    "qml-taylor1",
    "qml-taylor2",
    "pem",
    "pem-unweighted",
    "ii",
    "ii-unweighted",
    "ii-zero",
    "ii-conditional",
    "ii-simulated",
    "ii-oe",
    "oe",
]
NOISE = {"sigma_v": 0.3, "sigma_e": 0.2}
POLE = {"a": 0.8, "b": 0.6}
TWO_POLES = "(b1*q + b2)/(q**2 + a1*q + a2)"
RESONANCE = {"a1": -1.2, "a2": 0.6, "b1": 0.5, "b2": 0.2}

# By name: the model, the truth, the input and the methods.
PLANTS = {
    "2015": (CUBIC, THETA, GAUSSIAN, METHODS),
    "six unknowns": (HAGENBLAD, HAGENBLAD_TRUTH, UNIT, ["ml", "qef", "pem"]),
    "one pole": (
        sw.Wiener("b/(q - a)", "x + x**3/5"),
        POLE | NOISE,
        UNIT,
        ["ml", "qef", "qml", "pem", "ii", "ii-conditional", "ii-oe"],
    ),
    "saturation": (sw.Wiener(TWO_POLES, "sat(x, c)"), RESONANCE | NOISE | {"c": 1}, UNIT, ["ml"]),
    "tanh": (sw.Wiener(TWO_POLES, "tanh(x)"), RESONANCE | NOISE, UNIT, ["ml", "pem"]),
    "square": (sw.Wiener("b/(q - a)", "x**2"), POLE | NOISE, UNIT, ["ml", "qml"]),
    "relay": (sw.Wiener("b/(q - a)", "sign(x)", var_v=0.09, var_e=0.04), POLE, UNIT, ["ml"]),
    "delay": (sw.Wiener("b*q**-6/(1 - a/q)", "deadzone(x, 0.3)"), POLE | NOISE, UNIT, ["ml"]),
    "raw units": (
        sw.Wiener("b/(q - a)", "sat(x, 48, 53)", offset="d", var_v=0.04, var_e=0.01),
        {"a": 0.9, "b": 0.05, "d": -450},
        sw.Gaussian(var=300, mean=1000),
        ["ml", "pem"],
    ),
    "physical": (
        sw.Wiener("K*(1 - exp(-0.1/tau))/(q - exp(-0.1/tau))", "sat(x, 1.2)"),
        {"K": 3, "tau": 0.4} | NOISE,
        UNIT,
        ["ml"],
    ),
    "Laplace noise": (
        sw.Wiener("b + 1/q", "x**3", v=sw.Laplace(var=0.2), e=sw.Laplace(var=0.1)),
        {"b": 0.5},
        UNIT,
        ["ml"],
    ),
}
CASES = [(plant, method, "whole") for plant, (*_, methods) in PLANTS.items() for method in methods]
CASES += [("one pole", "ml", "gaps"), ("one pole", "ml", "cuts"), ("one pole", "pem", "cuts")]


def fitted(plant, method, damage):
    model, truth, law, _ = PLANTS[plant]
    u, y = sw.simulate(model, truth, input=law, n=2000, rng=11)
    if damage == "gaps":
        y[np.random.default_rng(0).random(len(y)) < 0.2] = np.nan
    if damage == "cuts":
        u, y = np.split(u, 10), np.split(y, 10)
    return sw.fit(model, u, y, method=method, input=law)
