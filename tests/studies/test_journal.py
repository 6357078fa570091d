import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, THETA, UNIFORM

import symwiener as sw
from symwiener.cli import main
from symwiener.studies import journal
from symwiener.studies.monte_carlo import Run


def study(model=CUBIC, at=THETA, **changes):
    settings = {"input": GAUSSIAN, "n": 100, "runs": 8, "methods": ["pem", "ii"], "rng": 0}
    return sw.monte_carlo(model, at, workers=1, **settings | changes)


def assert_same(one, other):
    assert one.to_dict() == other.to_dict()
    for method in one:
        np.testing.assert_array_equal(one[method].estimates, other[method].estimates)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.json"


@pytest.fixture
def made(monkeypatch):
    """The runs made so far. Ctrl-C is pressed in the sixth, and run 2 fails."""
    runs, call = [], Run.__call__

    def counted(self, run):
        runs.append(run)
        if len(runs) == 6:
            raise KeyboardInterrupt
        return call(self, run) * (np.nan if run == 2 else 1)

    monkeypatch.setattr(Run, "__call__", counted)
    return runs


@pytest.mark.parametrize("seed", [0, None])
def test_a_study_resumes_where_it_stopped(path, made, seed):
    with pytest.raises(KeyboardInterrupt):
        study(output=path, rng=seed)
    resumed = study(output=path, rng=seed)
    assert made == [0, 1, 2, 3, 4, 5, 5, 6, 7]
    assert resumed["pem"].failures == 1
    assert_same(resumed, study(output=path, rng=seed))
    assert len(made) == 9


def test_more_runs_extend_a_study_with_the_seed_in_its_file(path):
    study(output=path, runs=3)
    assert_same(study(output=path, rng=None), study())


def test_runs_are_saved_before_any_interruption(path, monkeypatch):
    seen, call = [], Run.__call__

    def watched(self, run):
        seen.append(json.loads(path.read_text())["done"])
        return call(self, run)

    monkeypatch.setattr(Run, "__call__", watched)
    monkeypatch.setattr(journal, "INTERVAL", 0)
    monkeypatch.setattr(journal, "PATIENCE", 0)
    study(output=path)
    assert seen == list(range(8))


def test_the_finished_file_is_the_result_and_is_not_written_again(path):
    result = study(output=path)
    saved, stamp = json.loads(path.read_text()), path.stat()
    assert saved.items() >= result.to_dict().items()
    assert saved["results"]["ii"]["estimates"] == result["ii"].estimates.tolist()
    study(output=path)
    assert path.stat().st_mtime_ns == stamp.st_mtime_ns


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.2)}, "differs in model"),
        ({"at": {"theta": 0.6}}, "differs in at"),
        ({"input": UNIFORM}, "differs in input"),
        ({"input": sw.Gaussian(var=1)}, "differs in input"),
        ({"n": 101}, "differs in n"),
        ({"methods": ["ii", "pem"]}, "differs in methods"),
        ({"lags": 3}, "differs in lags"),
        ({"simulations": 3}, "differs in simulations"),
        ({"rng": 1}, "differs in seed"),
        ({"runs": 7}, "holds 8 runs"),
    ],
)
def test_another_study_is_refused(path, change, reason):
    study(output=path)
    before = path.read_bytes()
    with pytest.raises(sw.SymwienerError, match=reason):
        study(output=path, **change)
    assert path.read_bytes() == before


def test_another_input_sequence_is_refused(path):
    u = np.sin(np.arange(100))
    study(output=path, input=u, methods="pem")
    with pytest.raises(sw.SymwienerError, match="differs in input"):
        study(output=path, input=u[::-1], methods="pem")


def test_any_other_file_is_refused(path):
    study(output=path)
    text = path.read_text()
    saved = json.loads(text)
    edits = [{"version": 2}, {"format": "symwiener-fit"}, {"settings": 1}, {"results": {}}]
    edits += [{"done": done} for done in (-1, 7, 2.5, "8", None)]
    texts = ["", "u,y\n1,2\n", "[]", "{}", "null", "[" * 10**5, text[:-50]]
    for content in [b"\x80\xff", *map(str.encode, texts + [json.dumps(saved | e) for e in edits])]:
        path.write_bytes(content)
        with pytest.raises(sw.SymwienerError, match="Cannot resume"):
            study(output=path)
        assert path.read_bytes() == content


def test_a_bad_output_is_refused_before_any_run(tmp_path, made):
    for output in (tmp_path, tmp_path / "missing" / "study.json", 3):
        with pytest.raises(sw.SymwienerError):
            study(output=output)
    with pytest.raises(sw.SymwienerError, match="limit"):
        study(output=tmp_path / "large.json", runs=10**7)
    assert not made


def test_the_command_resumes(path, made, capsys):
    words = "montecarlo --sensor x**3 --at theta=0.5 --var-u 1 --var-v 0.2 --var-e 0.1 --n 100"
    words = [*words.split(), "--runs=8", "--workers=1", "--output", str(path)]
    assert main(words) == 130
    assert main(words) == 0
    assert len(made) == 9 and "over 8 runs" in capsys.readouterr().out


def test_a_study_of_version_1_opens_whole_and_goes_on(path):
    """The file is never regenerated: it stands for what users have saved."""
    shutil.copy(Path(__file__).parents[1] / "data" / "study-version-1.json", path)
    stored = json.loads(path.read_text())["results"]["ml"]["estimates"]
    for runs in (4, 6):
        found = study(n=200, runs=runs, methods=["ml", "pem"], output=path)["ml"].estimates
        assert len(found) == runs and found[:4].tolist() == stored
