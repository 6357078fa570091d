import json
import re
from pathlib import Path

import pytest

from symwiener.cli import main
from symwiener.cli.output import rendered
from symwiener.studies.reproduce import reproduce

PAGE = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
INTRODUCTION, *ERRATA = PAGE.split("\n### ")
RUNS = 30


def code(section):
    return re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture(scope="module")
def found():
    return reproduce(runs=RUNS, workers=1)


@pytest.mark.parametrize("erratum", ERRATA, ids=lambda section: section.partition("\n")[0])
def test_each_erratum_passes_its_check(erratum):
    assert "assert" in code(erratum)
    exec(code(INTRODUCTION) + code(erratum), {})


def test_the_runs_agree_with_the_predictions(found):
    studies = [*found.inputs.values(), *(level.study for level in found.levels)]
    for outcome in (outcome for study in studies for outcome in study.values()):
        predicted = outcome.predicted_std["theta"]
        assert not outcome.failures
        assert abs(outcome.mean["theta"] - outcome.truth["theta"]) < 4 * predicted / RUNS**0.5
        assert abs(outcome.std["theta"] / predicted - 1) < 4 / (2 * RUNS) ** 0.5


def test_the_scalings_have_their_exact_ranges(found):
    ends = [11 / 5, 23 / 15, 101 / 45, 5749 / 529, 7.9202, 9.9936]
    for scaling, end in zip(found.scalings, ends, strict=True):
        assert scaling.predicted == pytest.approx((1, end), rel=1e-5)
        if scaling.name == "kappa":
            value, error = scaling.measured
            assert abs(value - end) < 4 * error < 0.2 * end


def test_the_page_shows_the_published_and_predicted_figures_of_today(found):
    def unmeasured(text):
        return re.sub(r"[\d.]+\(\d+\)|\d+ runs|─", "", text).split()

    text = rendered(found, "text")
    assert unmeasured(text) == unmeasured(re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1])
    assert max(map(len, text.splitlines())) <= 80


def test_the_command_follows_its_seed(capsys):
    def printed(seed):
        assert main(["reproduce", "--runs=2", "--workers=1", "--format=json", "--seed", seed]) == 0
        return json.loads(capsys.readouterr().out)

    first, second = printed("1"), printed("2")
    assert first["2015"]["uniform"]["ii"]["published"] == {"mean": 0.4987, "std": 0.0377}
    assert first["2018"]["levels"][0]["study"] != second["2018"]["levels"][0]["study"]


def test_one_run_has_no_spread_and_is_refused(capsys):
    assert main(["reproduce", "--runs=1"]) == 2
    assert "runs must be" in capsys.readouterr().err
