"""The systems that several tests share."""

import symwiener as sw

CUBIC = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)  # the 2015 paper's example
THETA = {"theta": 0.5}
GAUSSIAN, UNIFORM, UNIT = sw.Gaussian(var=1 / 3), sw.Uniform(var=1 / 3), sw.Gaussian(var=1)

HAGENBLAD = sw.Wiener("q**-1/(1 + a*q**-1)", "poly(x, 2)")
HAGENBLAD_TRUTH = {"a": 0.5, "c0": 0, "c1": 1, "c2": 1, "sigma_v": 2, "sigma_e": 1}

ONE_POLE = sw.Wiener("b/(q - a)", "x + x**3/5", var_v=0.05, var_e=0.02)
ONE_POLE_TRUTH = {"a": 0.8, "b": 0.6}


def assert_recovers(fit, truth, errors=4):
    assert fit.converged and not fit.faults
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < errors * fit.stderr[name], name
