"""The estimates and errors of version 0.2.0, where it was right. The file is never regenerated."""

import json
from pathlib import Path

import pytest
from reference_fits import CASES, fitted

FROZEN = json.loads((Path(__file__).parents[1] / "data" / "reference-fits.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=", ".join)
def test_a_fit_moves_by_a_small_part_of_its_standard_error(case):
    fit = fitted(*case)
    for name, (value, error) in FROZEN[", ".join(case)].items():
        assert fit.params[name] == pytest.approx(value, abs=0.1 * error)
        assert fit.stderr[name] == pytest.approx(error, rel=0.05)
