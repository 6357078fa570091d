"""The zero-order-hold equivalent against SciPy's, and noise filters in s."""

import numpy as np
import pytest
import sympy as sp
from scipy import signal

import symwiener as sw
from symwiener.model.dynamics import split_integrators
from symwiener.model.sampling import sampled, sampled_model

DT, FINE, LENGTH = 0.4, 4, 40
SECOND = "K*w**2/(s**2 + 2*zeta*w*s + w**2)"


def response(model, at):
    transfer, integrators = split_integrators(model.dynamics)
    b, a = ([float(c.subs(at)) for c in one] for one in (transfer.numerator, transfer.denominator))
    return signal.lfilter(b, np.convolve(a, np.poly([1] * integrators)), np.eye(1, LENGTH)[0])


def by_scipy(expr, delay):
    """The response to one held sample, on a grid fine enough for the dead time."""
    parts = sp.fraction(sp.together(expr))
    b, a = (np.array(sp.Poly(part, sp.Symbol("s")).all_coeffs(), float) for part in parts)
    fine = signal.cont2discrete(signal.tf2ss(b, a), DT / FINE)
    pulse = np.zeros(FINE * LENGTH)
    pulse[round(delay / DT * FINE) :][:FINE] = 1
    return signal.dlsim(fine, pulse)[1][::FINE, 0]


@pytest.mark.parametrize(
    ("text", "at", "delay"),
    [
        ("K/(T*s + 1)", {"K": 2, "T": 1.5}, 0),
        ("K/(T*s + 1)", {"K": 2, "T": 1.5}, 1.2),
        ("(b*s + 1)/(T*s + 1)", {"b": -0.7, "T": 1.5}, 0.5),
        ("(b*s + 1)/(T*s + 1)", {"b": -0.7, "T": 1.5}, 0),
        ("K/(T*s + 1)**3", {"K": 2, "T": 0.9}, 0.1),
        ("K/((T1*s + 1)*(T2*s + 1))", {"K": 2, "T1": 0.3, "T2": 2}, 0),
        (SECOND, {"K": 2, "w": 2, "zeta": 0.2}, 0.3),
        (SECOND, {"K": 2, "w": 2, "zeta": 1}, 0),
        (SECOND, {"K": 2, "w": 2, "zeta": 3}, 0),
        ("s/((s + a)**2 + w**2)**2", {"a": 0.5, "w": -2}, 0),
        ("K/(s*(T*s + 1))", {"K": 2, "T": 1.5}, 0.7),
        ("K/s**2", {"K": 2}, 0),
        ("K*(s + 3)/(s**5 + 4*s**4 + 9*s**3 + 10*s**2 + 6*s + 1.5)", {"K": 2}, 0.2),
        ("1/((s + 1)*(s + 1.000000001)*(s + 0.999999999))", {}, 0),
    ],
)
def test_the_samples_are_those_of_a_held_input(text, at, delay):
    rational = sw.Wiener(text, "x").dynamics
    model = sw.Wiener(f"({text})*exp(-{delay}*s)", "x")
    in_q = sampled_model(model, DT)
    assert in_q.parameters == model.parameters
    assert response(in_q, at) == pytest.approx(by_scipy(rational.subs(at), delay), abs=1e-10)


@pytest.mark.parametrize("text", ["(b*s + 1)/(T*s + 1)", "1/(s*(s**2 + b*s + T))"])
def test_an_unknown_dead_time_holds_throughout_its_step(text):
    model, at = sw.Wiener(f"({text})*exp(-L*s)", "x"), {"b": 0.6, "T": 1.5}
    in_q = sampled_model(model, DT, (("L", 0.9),))
    for delay in (0.9, 1.1):
        expected = by_scipy(sw.Wiener(text, "x").dynamics.subs(at), delay)
        assert response(in_q, at | {"L": delay}) == pytest.approx(expected, abs=1e-10)


def test_one_pole_reads_as_in_a_textbook():
    found = sampled(sw.Wiener("K/(T*s + 1)", "x").dynamics, 0.5)
    assert found == sw.Wiener("K*(1 - exp(-1/(2*T)))/q/(1 - exp(-1/(2*T))/q)", "x").dynamics


@pytest.mark.parametrize(
    ("text", "message"),
    [("exp(-L*s)/(s + 1)", r"dead time L .*subs\(L="), ("1/(s**3 + a*s**2 + s + b)", "factors")],
)
def test_what_has_no_formula_is_refused(text, message):
    with pytest.raises(sw.SymwienerError, match=message):
        sampled_model(sw.Wiener(text, "x"), 0.5)


def test_the_variance_of_a_noise_in_s_is_an_intensity():
    lag = sw.Wiener("0", "x", v=sw.Gaussian(3, filter="1/(2*s + 1)"), var_e=0)
    walk = sw.Wiener("0", "x", v=sw.Gaussian(3, filter="1/s"), var_e=0)
    for dt in (0.1, 0.5):
        settings = {"input": np.zeros(200_000), "dt": dt, "rng": 1}
        v = sw.simulate(lag, **settings)[1]
        assert v.var() == pytest.approx(3 / (2 * 2), rel=0.05)
        assert np.corrcoef(v[1:], v[:-1])[0, 1] == pytest.approx(np.exp(-dt / 2), abs=0.005)
        assert np.diff(sw.simulate(walk, **settings)[1]).var() == pytest.approx(3 * dt, rel=0.02)


def test_an_input_may_have_a_filter_in_s():
    law = sw.Gaussian(4, filter="1/(2*s + 1)")
    u, _ = sw.simulate(sw.Wiener("1/q", "x", var_v=0, var_e=1), input=law, n=10**5, dt=0.2, rng=0)
    assert u.var() == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize("time", [{}, {"t": np.arange(50) ** 2}])
def test_a_noise_in_s_needs_an_even_step(time):
    model = sw.Wiener("b", "x", v=sw.Gaussian(filter="1/(T*s + 1)"))
    with pytest.raises(sw.SymwienerError, match=r"filter of v is in s.*uneven"):
        sw.fit(model, np.sin(np.arange(50)), np.cos(np.arange(50)), **time)


def test_a_fit_finds_the_time_constant_of_a_noise_in_any_unit():
    model = sw.Wiener("b/q", "x + x**3/5", v=sw.Gaussian(filter="1/(T*s + 1)"))
    ratios = []
    for unit in (0.002, 2000):
        at, dt = {"b": 1, "sigma_v": 0.5 * unit**0.5, "T": unit, "sigma_e": 0.1}, unit / 8
        u, y = sw.simulate(model, at, input=sw.Gaussian(1), n=1500, dt=dt, rng=3)
        fit = sw.fit(model, u, y, dt=dt)
        assert fit.model == model
        assert all(abs(fit.params[k] - at[k]) < 3 * fit.stderr[k] < at[k] for k in at)
        ratios.append(fit.params["T"] / unit)
    assert ratios[0] == pytest.approx(ratios[1], rel=0.01)
