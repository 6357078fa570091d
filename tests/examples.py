"""The systems that several tests share."""

import symwiener as sw

CUBIC = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)  # the 2015 paper's example
THETA = {"theta": 0.5}
GAUSSIAN, UNIFORM, UNIT = sw.Gaussian(var=1 / 3), sw.Uniform(var=1 / 3), sw.Gaussian(var=1)
SPREAD_2015 = {  # the standard deviation at N = 1000, under a Gaussian and a uniform input
    "ml": (0.03081, 0.03114),
    "qef": (0.03146, 0.03181),
    "pem": (0.03267, 0.03303),
    "ii-conditional": (0.03760, 0.03513),
    "ii": (0.04262, 0.03652),
    "qml": (0.05472, 0.05536),
    "ii-zero": (0.05487, 0.04579),
    "ii-unweighted": (0.05632, 0.04424),
    "pem-unweighted": (0.06889, 0.04900),
}

HAGENBLAD = sw.Wiener("q**-1/(1 + a*q**-1)", "poly(x, 2)")
HAGENBLAD_TRUTH = {"a": 0.5, "c0": 0, "c1": 1, "c2": 1, "sigma_v": 2, "sigma_e": 1}

ONE_POLE = sw.Wiener("b/(q - a)", "x + x**3/5", var_v=0.05, var_e=0.02)
ONE_POLE_TRUTH = {"a": 0.8, "b": 0.6}


def assert_recovers(fit, truth, errors=4):
    assert fit.converged and not fit.faults
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < errors * fit.stderr[name], name
