"""Dynamics in s, several inputs, actuators and integrators, against matrix exponentials."""

import control
import mpmath
import numpy as np
import pytest
from scipy import signal

import symwiener as sw
from symwiener.system.compiled import system_of
from symwiener.system.problem import Problem
from symwiener.system.record import Record

SYSTEMS = {  # the text, and the polynomials in falling powers
    "lag": ("2/(3*s + 1)", [2], [3, 1]),
    "direct": ("-1 - 2/(4*s + 1)", [-4, -3], [4, 1]),
    "resonant": ("(s - 1)/(s^2 + 0.02*s + 4)", [1, -1], [1, 0.02, 4]),
    "repeated": ("1/(2*s + 1)^3", [1], [8, 12, 6, 1]),
    "nearly equal": ("1/((s + 1)*(s + 1.00000001))", [1], [1, 2.00000001, 1.00000001]),
    "stiff": ("(s + 1)/((1000*s + 1)*(1e-6*s + 1))", [1, 1], [1e-3, 1000.000001, 1]),
    "integrator": ("0.1/(s*(2*s + 1))", [0.1], [2, 1, 0]),
    "double integrator": ("0.01/s^2", [0.01], [1, 0, 0]),
}


def response(dynamics, u, **time):
    return sw.simulate(sw.Wiener(dynamics, "x", var_v=0, var_e=0), input=u, **time)[1]


def by_exponentials(numerator, denominator, delay, u, t):
    """In 40 digits, with the delayed steps of the input as events of their own."""
    a, b, c, d = signal.tf2ss(numerator, denominator)
    with mpmath.workdps(40):
        f = mpmath.matrix(np.block([[a, b], [np.zeros((1, len(a) + 1))]]).tolist())
        x, now, y = mpmath.zeros(len(a) + 1, 1), mpmath.mpf(t[0]), []
        steps = [(mpmath.mpf(time) + delay, k, 0) for k, time in enumerate(t)]
        for time, k, is_sample in sorted(steps + [(time, k, 1) for k, time in enumerate(t)]):
            x, now = mpmath.expm(f * (time - now)) * x, time
            if is_sample:
                y.append(float((mpmath.matrix(np.c_[c, d].tolist()) * x)[0]))
            else:
                x[len(a)] = u[k]
    return np.array(y)


@pytest.mark.parametrize("delay", [0, 1.37])
@pytest.mark.parametrize("name", SYSTEMS)
def test_uneven_and_repeated_stamps_are_exact(name, delay):
    (text, *polynomials), rng = SYSTEMS[name], np.random.default_rng(0)
    t = 100 + np.cumsum(rng.choice([0, 0.01, 1, 7], 16) * rng.uniform(0.5, 1, 16))
    expected = by_exponentials(*polynomials, delay, u := rng.normal(size=16), t)
    found = response(f"exp(-{delay}*s)*({text})", u, t=t)
    assert found == pytest.approx(expected, abs=1e-10 * np.abs(expected).max())


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_long_record_with_a_fractional_delay_agrees_with_lsim(name):
    text, *polynomials = SYSTEMS[name]
    u = np.random.default_rng(1).normal(size=8300)
    fine = np.r_[np.zeros(3), u.repeat(2)][: 2 * len(u)]  # at half the step, three steps late
    expected = signal.lsim(polynomials, fine, np.arange(len(fine)) / 4, interp=False)[1][::2]
    found = response(f"exp(-0.75*s)*({text})", u, dt=0.5)
    assert found == pytest.approx(expected, abs=1e-9 * np.abs(expected).max())


def test_a_dead_time_of_whole_samples_is_a_shift_despite_rounding():
    u = np.arange(1.0, 2000)
    assert response("exp(-0.3*s)", u, dt=0.1) == pytest.approx(np.r_[0, 0, 0, u[:-3]])


@pytest.mark.parametrize(
    "system",
    [
        control.tf([1, 2], [1, 3, 5]),
        control.ss(control.tf([1, 2], [1, 3, 5])),
        signal.lti([1, 2], [1, 3, 5]).to_zpk(),
    ],
)
def test_continuous_systems_are_accepted(system):
    u = np.random.default_rng(2).normal(size=50)
    expected = signal.lsim(([1, 2], [1, 3, 5]), u, 0.1 * np.arange(50), interp=False)[1]
    assert response(system, u, dt=0.1) == pytest.approx(expected, abs=1e-12)


def test_inputs_add_after_their_actuators_and_integrators():
    dynamics = {"valve": "0.5/(q - 1)/(q - 0.6)", "load": "1 + 2/q"}
    model = sw.Wiener(dynamics, "x", actuator={"valve": "deadzone(u, 0.4) + 1"}, var_v=0, var_e=0)
    valve, load = np.random.default_rng(3).normal(size=(2, 9000))
    opening = valve - valve.clip(-0.4, 0.4)
    expected = signal.lfilter([0, 0, 0.5], [1, -1.6, 0.6], opening) + 1.25 * np.arange(9000)
    u, y = sw.simulate(model, input={"load": load, "valve": valve})
    assert y == pytest.approx(expected + signal.lfilter([1, 2], 1, load))
    assert list(u) == ["valve", "load"]


WIDE = {
    "dead time": ({"a": "K*(z1*s + 1)*exp(-L*s)/((T1*s + 1)*(T2*s + 1))"}, "u + k*u^2"),
    "two inputs": ({"a": "K1*exp(-L*s)/(T*s + 1)", "b": "K2/(T*s + 1) + R"}, "sat(u, c)"),
    "integrator in s": ({"a": "K*exp(-L*s)/(s*(T*s + 1))", "b": "R"}, "u - k"),
    "integrator in q": ({"a": "b/(q - 1)/(q - a)/q", "b": "c/(q - p)"}, "exp(k*u)"),
}


def problem_of(name, initial, is_even):
    (dynamics, actuator), rng = WIDE[name], np.random.default_rng(4)
    model = sw.Wiener(dynamics, "x", actuator={"a": actuator}, offset="d", var_v=0, var_e=1)
    lengths = [30, 8300, 12, 25]
    u = [{key: rng.normal(0.3, 1, n) for key in dynamics} for n in lengths]
    y = [np.where(rng.random(n) < 0.2, np.nan, 0) for n in lengths]
    t = None if is_even else [np.cumsum(rng.uniform(0.05, 0.25, n)) for n in lengths]
    record = Record.of(u, y, model, 0.15 if is_even else None, t)
    problem = Problem(system_of(model), record, initial, 0.6 * model.is_continuous)
    return problem, rng.uniform(0.2, 0.5, problem.size)


CASES = [(name, True) for name in WIDE] + [(name, False) for name in list(WIDE)[:3]]


@pytest.mark.parametrize("initial", ["rest", "steady", "unknown"])
@pytest.mark.parametrize(("name", "is_even"), CASES)
def test_the_gradient_is_that_of_m(name, is_even, initial):
    problem, point = problem_of(name, initial, is_even)
    step, size = 1e-7 * np.random.default_rng(1).normal(size=len(point)), problem.system.size
    sides = (problem.blocks(point + side * step / 2) for side in (-1, 0, 1))
    for before, here, after in zip(*sides, strict=True):
        change = step[:size] @ here.dm
        if head := here.head:
            states = step[size:].reshape(-1, 1, problem.order)[head.experiments]
            change[head.samples] += head.by_sample(states @ head.modes)[0]
        assert after.m - before.m == pytest.approx(change, rel=1e-4, abs=1e-10)


@pytest.mark.parametrize(("name", "is_even"), CASES)
def test_an_unknown_state_can_stand_for_any_past(name, is_even):
    problem, point = problem_of(name, "unknown", is_even)
    system, rng, parts = problem.system, np.random.default_rng(2), []
    theta = point[: system.size]
    for u, _ in problem.record.experiments:
        values = np.hstack((rng.normal(size=(len(u.values), 50)), u.values))
        parts.append(system.driven(theta, type(u)(values, u.clock.after(50)))[50:])
    m, times = np.concatenate(parts), problem.times()
    assert problem.signals(problem.point(theta, m))[times] == pytest.approx(m[times], abs=1e-6)
