import numpy as np
import pytest
from scipy.signal import lfilter

import symwiener as sw
from symwiener.studies.search import families
from symwiener.studies.search.excitation import Excitation
from symwiener.studies.search.ranking import Merit, colour
from symwiener.system.compiled import system_of
from symwiener.system.record import Record

SIGNAL = np.random.default_rng(0).standard_normal(600)
SIGNAL = (SIGNAL - SIGNAL.mean()) / SIGNAL.std()


def sensed(guess, signal):
    system = system_of(sw.Wiener("1", guess.text, var_v=0, var_e=1))
    theta = [guess.values[name] for name in system.names]
    return system.sensor(guess.gain * signal + guess.offset, *theta)[0]


@pytest.mark.parametrize(
    ("family", "shape"),
    [
        (families.Linear(), lambda z: z),
        (families.Saturation(), lambda z: z.clip(-0.5, 1)),
        (families.Homogeneous("deadzone(x, w)", is_odd=True), lambda z: z - z.clip(-0.5, 0.5)),
        (families.Homogeneous("relu(x)"), lambda z: np.maximum(-z, 0)),
        (families.Homogeneous("x**2", 2), np.square),
        (families.Homogeneous("x**3", 3, is_odd=True), lambda z: z**3),
        (families.Kink(), lambda z: np.maximum(z, -0.3 * z)),
        (families.Exponential(), lambda z: np.exp(-z / 2)),
        (families.Smooth("tanh(x)"), np.tanh),
        (families.Relay(), np.sign),
        (families.Polynomial(5), lambda z: z**5 - z**2),
        (families.Spline(6), np.cos),
    ],
)
def test_a_guess_is_near_its_own_shape_in_any_units(family, shape):
    y = 500 - 20 * shape(SIGNAL + 0.3)
    errors = y - sensed(family.guess(SIGNAL, y), SIGNAL)
    assert np.abs(errors).mean() < 0.1 * y.std()


def test_a_quantiser_is_guessed_only_where_y_has_levels():
    noise = np.random.default_rng(1).normal(0, 0.05, len(SIGNAL))
    guess = families.Quantiser().guess(SIGNAL, 0.1 + 0.6 * np.round(SIGNAL / 0.6) + noise)
    assert guess.values == pytest.approx({"step": 0.6, "c0": 0.1}, abs=0.01)
    assert families.Quantiser().guess(SIGNAL, SIGNAL + noise) is None


@pytest.mark.parametrize("family", [families.Polynomial(7), families.Spline(5)])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_flexible_sensor_leaves_its_data_along_a_tangent(family, side):
    guess = family.guess(SIGNAL, np.sin(SIGNAL) + SIGNAL**2)
    edge = 1.2 * side * (side * SIGNAL).max()  # its ends are rounded, to be read
    points = edge + side * np.array([-1e-6, 0, 1, 100])
    slopes = np.diff(sensed(guess, points)) / np.diff(points)
    assert slopes == pytest.approx(slopes[0], rel=1e-4)


def test_the_colour_of_errors_is_what_a_regression_on_the_signal_would_feel():
    rng = np.random.default_rng(0)
    m, errors = (lfilter([1], [1, -pole], rng.standard_normal(50_000)) for pole in (0.9, 0.6))
    bartlett = (1 + 0.9 * 0.6) / (1 - 0.9 * 0.6)  # the sum of products of their correlations
    assert colour(errors, m) == pytest.approx(bartlett, rel=0.05)
    assert colour(rng.standard_normal(len(m)), m) == pytest.approx(1, abs=0.02)


def test_the_cost_of_a_left_out_fold_is_that_of_a_refit():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, 5, 3))
    y = x @ [1, 2, 3] + rng.standard_normal((60, 5))

    def errors(fitted, scored):
        weights = np.linalg.lstsq(x[fitted].reshape(-1, 3), y[fitted].ravel())[0]
        return y[scored] - x[scored] @ weights

    e = errors(slice(None), slice(None))
    scores, information = np.einsum("bn,bnp->bp", e, x), x.mT @ x
    merit = Merit(np.full(60, 5.0), (e**2).sum(1) / 2, scores, information, 0.0, 3, 0, 0.0)
    folds = np.arange(60) // 12 == np.arange(5)[:, None]
    refitted = [(errors(~fold, fold) ** 2).sum() / 2 for fold in folds]
    assert merit.left_out(5, 1.0) == pytest.approx(refitted, rel=1e-4)


TIME = np.arange(600)


@pytest.mark.parametrize(
    ("u", "frequencies"),
    [
        (3 + np.sin(0.05 * TIME), 1),
        (np.sin(0.1 * TIME) + np.cos(0.37 * TIME) / 2, 2),
        (np.sin(np.arange(1, 30)[:, None] * (TIME / 95 + 7 * np.arange(29)[:, None])).sum(0), None),
        (SIGNAL, None),
    ],
)
def test_only_a_few_sines_are_counted_as_such(u, frequencies):
    assert Excitation.of(Record.of(u, SIGNAL), 0).frequencies == frequencies
