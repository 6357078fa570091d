"""m and its gradient against plain filtering and differences, in every layout of a record."""

import control
import numpy as np
import pytest
from scipy import signal

import symwiener as sw
from symwiener.system.compiled import system_of
from symwiener.system.inputs import Clock, Input
from symwiener.system.problem import Problem
from symwiener.system.record import Record

DYNAMICS = [
    "(b1*q + b2)/(q**2 + a1*q + a2)/q**2",
    "b1 + b2/q**2",
    "b/(q - a)**2/(1 + c/q + 0.2/q**2)",
]


def problem_of(dynamics, initial):
    system = system_of(sw.Wiener(dynamics, "x", offset="d", var_v=0, var_e=1))
    rng = np.random.default_rng(0)
    inputs = [rng.normal(level, 1, n) for level, n in enumerate([30, 9, 1, 9000, 40, 25], 1)]
    outputs = [np.where(rng.random(len(u)) < 0.2, np.nan, u) for u in inputs]
    problem = Problem(system, Record.of(inputs, outputs), initial)
    return problem, rng.uniform(0.1, 0.4, problem.size)


@pytest.mark.parametrize("initial", ["rest", "steady"])
@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_every_sample_is_driven_from_its_known_state(dynamics, initial):
    problem, theta = problem_of(dynamics, initial)
    model = problem.system.model.subs(dict(zip(problem.system.names, theta, strict=True)))
    b, a = (
        np.array(part, float) for part in (model.transfer.numerator, model.transfer.denominator)
    )
    expected = []
    for u, y in problem.record.experiments:
        past = np.full(500, u.first * (initial == "steady"))
        expected.append(signal.lfilter(b, a, np.r_[past, u.values[0]])[500:][~np.isnan(y)])
    found = np.concatenate([block.m for block in problem.blocks(theta)])
    assert found == pytest.approx(np.concatenate(expected) + float(model.offset))


@pytest.mark.parametrize("initial", ["steady", "unknown"])
@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_the_gradient_is_that_of_m(dynamics, initial):
    problem, point = problem_of(dynamics, initial)
    step, size = 1e-7 * np.random.default_rng(1).normal(size=len(point)), problem.system.size
    for here, there in zip(problem.blocks(point), problem.blocks(point + step), strict=True):
        change = step[:size] @ here.dm
        if head := here.head:
            states = step[size:].reshape(-1, 1, problem.order)[head.experiments]
            change[head.samples] += head.by_sample(states @ head.modes)[0]
        assert there.m - here.m == pytest.approx(change, abs=1e-10)


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_an_unknown_state_can_stand_for_any_past(dynamics):
    problem, point = problem_of(dynamics, "unknown")
    theta, respond = point[: problem.system.size], problem.system.dynamics.response
    past = np.random.default_rng(2).normal(size=50)
    inputs = [Input.of(np.r_[past, u.values[0]]) for u, _ in problem.record.experiments]
    m = np.concatenate([respond(theta, u)[50:] for u in inputs])
    times = problem.times()
    assert problem.signals(problem.point(theta, m))[times] == pytest.approx(m[times], abs=1e-6)


SLOW = control.c2d(control.ss(control.zpk([], -np.arange(1.0, 7), 720)), 1e-3)
SLOW_TEXT = "/".join(["1e-18*720", *(f"(q - exp(-{k}/1000))" for k in range(1, 7))])


@pytest.mark.parametrize(
    ("dynamics", "gain"),
    [
        (signal.dlti(*signal.butter(6, 0.002, output="zpk")), 1),
        (SLOW, 1),
        (SLOW_TEXT, 720e-18 / np.prod(-np.expm1(-np.arange(1, 7) / 1000))),
        ("1/(1 - 0.5/q)^40", 2**40),
        (control.tf(2, 1), 2),
    ],
    ids=["Butterworth", "state space", "text", "repeated", "static"],
)
def test_poles_that_a_polynomial_cannot_hold_keep_their_gain(dynamics, gain):
    model = sw.Wiener(dynamics, "x", var_v=0, var_e=0)
    assert sw.simulate(model, input=np.ones(30_000))[1][-1] == pytest.approx(gain, rel=1e-6)


def test_a_trial_point_with_no_value_has_free_responses_and_no_error():
    dynamics = system_of(sw.Wiener("b/(q**2 - q + a)", "x", var_v=0, var_e=1)).dynamics
    assert np.isnan(dynamics.modes(np.full(2, np.nan), Clock(9), 0, 2)[:, -1]).all()
