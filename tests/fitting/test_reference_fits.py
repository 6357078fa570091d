"""The estimates and errors of version 0.2.0, where it was right. The file is never regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest
from reference_fits import CASES, fitted

from symwiener.criteria.methods import METHODS

FROZEN = json.loads((Path(__file__).parents[1] / "data" / "reference-fits.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=", ".join)
def test_a_fit_moves_by_a_small_part_of_its_standard_error(case):
    fit = fitted(*case)
    values, errors = np.transpose(list(FROZEN[", ".join(case)].values()))
    assert (np.abs(fit.theta - values) < 0.1 * errors).all()
    # The frozen errors are the sandwich. A biased method measures its own, to about a tenth.
    tolerance = 0.15 if METHODS[fit.method].is_biased else 0.05
    assert np.sqrt(fit.spread.cov.diagonal()) == pytest.approx(errors, rel=tolerance)
