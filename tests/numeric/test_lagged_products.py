import numpy as np
import pytest

from symwiener.numeric.lagged_products import STRETCH, autocorrelation, regression_products


@pytest.mark.parametrize(("n", "history"), [(1, 0), (3, 7), (50, 0), (50, 4)])
def test_products_are_those_of_the_matrix_of_delays(n, history):
    rng = np.random.default_rng(n)
    window, y, kept = rng.normal(size=n + history), rng.normal(size=n), rng.random(n) < 0.7
    y[~kept] = np.nan
    delays = [window[history - k :][:n] for k in range(history + 1)]
    columns = np.column_stack([np.ones(n), *delays, y])[kept]
    found = regression_products(window, y, np.flatnonzero(~kept))
    assert found == pytest.approx(columns.T @ columns, abs=1e-12)


def test_autocorrelation_runs_across_stretches():
    s = np.random.default_rng(0).normal(size=2 * STRETCH + 5)
    assert autocorrelation(s, 3) == pytest.approx([s[:-3] @ s[k:][: len(s) - 3] for k in range(4)])
