import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import joblib
import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, ONE_POLE, ONE_POLE_TRUTH, THETA
from threadpoolctl import threadpool_info, threadpool_limits

import symwiener as sw
from symwiener.cli import main
from symwiener.studies import engines, parallel
from symwiener.studies.parallel import Workers, parallel_map

COMMAND = "montecarlo --sensor x**3 --at theta=0.5 --var-u 1/3 --var-v 0.2 --var-e 0.1 --seed 3"


@pytest.fixture
def eager(monkeypatch):
    """Processes take over after the first item, even on one core."""
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "START_UP", 0)
    monkeypatch.setattr(parallel, "DISPATCH", 0)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    # Even with no dashboard a scheduler serves HTTP, so give it a free port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=2, scheduler_kwargs=scheduler, **loopback
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["joblib", "dask"])
def workers(request, eager):
    return 2 if request.param == "joblib" else request.getfixturevalue("client")


def test_results_come_in_order_from_other_processes(workers):
    results = parallel_map(lambda k: (k * k, os.getpid()), range(100), workers, "")
    assert [square for square, _ in results] == [k * k for k in range(100)]
    assert results[-1][1] != os.getpid()
    assert parallel_map(abs, [], workers, "") == []


def test_items_reach_the_function_as_they_are(workers):
    items = [(abs, -1), {"a": [1]}, "text", None]
    assert parallel_map(lambda item: item, items, workers, "") == items


def test_one_seed_gives_identical_estimates(workers):
    """The records are long enough for BLAS to share its sums among threads."""
    settings = {"input": GAUSSIAN, "n": 12_000, "runs": 4, "methods": ["pem", "ml"], "rng": 1}
    here, there = (
        sw.monte_carlo(ONE_POLE, ONE_POLE_TRUTH, workers=w, **settings) for w in (1, workers)
    )
    for method in here:
        assert not here[method].failures
        assert np.array_equal(here[method].estimates, there[method].estimates)


@cache
def identified(workers):
    plant = sw.Wiener("1/(q - 0.5)", "sat(x, 1)", var_v=0.04, var_e=0.01)
    return sw.identify(*sw.simulate(plant, input=sw.Gaussian(1), n=150, rng=0), workers=workers)


def test_a_search_ends_alike_wherever_it_runs(workers):
    here, there = identified(1), identified(workers)
    assert there.candidates == here.candidates
    assert there.params == here.params and np.array_equal(there.cov, here.cov)


def test_the_command_runs_on_a_scheduler(client, capsys):
    words = f"{COMMAND} --runs 6 --method ii-simulated --format json".split()
    assert main([*words, "--scheduler", client.scheduler.address]) == 0
    methods = "ii-simulated"
    here = sw.monte_carlo(CUBIC, THETA, input=GAUSSIAN, runs=6, methods=methods, rng=3, workers=1)
    found = json.loads(capsys.readouterr().out)["methods"][methods]
    assert found["mean"] == pytest.approx(here[methods].mean, rel=1e-9)


def test_a_scheduler_that_does_not_answer_is_an_error(monkeypatch, capsys):
    pytest.importorskip("distributed")
    monkeypatch.setattr("symwiener.cli.workers.CONNECT_TIMEOUT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert main([*COMMAND.split(), "--scheduler", address]) == 2
    assert "cannot reach" in capsys.readouterr().err


def test_an_error_in_a_worker_is_raised_here(workers):
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda k: 1 / (k - 7), range(9), workers, "")


def test_a_killed_worker_loses_no_item(workers, tmp_path):
    parent, mark = os.getpid(), tmp_path / "died"

    def double(k):
        if k == 20 and os.getpid() != parent and not mark.exists():
            mark.touch()
            os._exit(1)
        return 2 * k

    assert parallel_map(double, range(40), workers, "") == list(range(0, 80, 2))
    assert mark.exists()


def test_an_item_that_kills_every_worker_is_an_error(eager, monkeypatch):
    monkeypatch.setattr(engines, "ATTEMPTS", 2)
    parent = os.getpid()
    with pytest.raises(sw.SymwienerError, match="died 2 times"):
        parallel_map(lambda k: os.getpid() == parent or os._exit(1), range(5), 2, "")


@pytest.mark.filterwarnings("error::UserWarning")
def test_closing_stops_the_work_quietly(workers, tmp_path):
    def touch(k):
        time.sleep(0.05)
        (tmp_path / str(k)).touch()

    results = Workers.of(workers).map(touch, range(200))
    next(results), next(results), results.close()
    before, done = -1, 0
    while done > before:  # until the items that had already begun are over
        time.sleep(0.5)
        before, done = done, len(list(tmp_path.iterdir()))
    assert done < 200


@pytest.mark.parametrize("limit", [None, 8])
def test_only_a_long_job_starts_processes(limit, monkeypatch):
    clock, started = [0.0], []

    def work(seconds):
        clock[0] += seconds

    def on_cores(task, items, processes):
        started.append((len(items), processes))
        return items

    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "on_cores", on_cores)
    monkeypatch.setattr(parallel.time, "perf_counter", lambda: clock[0])
    parallel_map(work, [1.5] + [0.01] * 300, limit, "")  # the first item compiles
    parallel_map(work, [60, 60], limit, "")
    parallel_map(work, [60] * 9, 1, "")
    assert not started
    parallel_map(work, [60] * 9, limit, "")
    assert started.pop() == (8, 2)
    shared = Workers.of(limit)
    for _ in range(6):
        parallel_map(work, [0.1] * 20, shared, "")
    assert 0 < len(started) < 6


@pytest.mark.parametrize("bad", [0, -1, 1.5, "all", [2]])
def test_bad_workers_are_refused(bad):
    with pytest.raises(sw.SymwienerError, match="workers must be"):
        sw.monte_carlo(CUBIC, THETA, input=GAUSSIAN, workers=bad)


def test_items_get_one_blas_thread_and_the_setting_comes_back():
    def threads(pause=0):
        time.sleep(pause)
        return {library["num_threads"] for library in threadpool_info()}

    parallel_map(abs, [0], 1, "")
    with threadpool_limits(2):
        before = threads()
        assert parallel_map(threads, [0], 1, "")[0] <= {1}
        assert threads() == before
    before = threads()
    with ThreadPoolExecutor(2) as pool:
        seen = pool.map(lambda pause: parallel_map(threads, [pause], 1, "")[0], [0.02, 0.1])
    assert set().union(*seen) <= {1} and threads() == before


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_saves_the_runs_and_prints_no_traceback(tmp_path):
    path = tmp_path / "study.json"
    command = [sys.executable, "-m", "symwiener", *COMMAND.split(), "--runs=1e5", "--output", path]
    child = subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True)
    try:
        while child.poll() is None and not (path.exists() and json.loads(path.read_text())["done"]):
            time.sleep(0.1)
        os.killpg(child.pid, signal.SIGINT)
        errors = child.communicate(timeout=30)[1]
    finally:
        child.kill()
    # If the signal lands in an import, CPython ends by it once we are done. A shell shows 130.
    assert child.returncode in (130, -signal.SIGINT)
    assert "interrupted" in errors and "Traceback" not in errors
    assert 0 < json.loads(path.read_text())["done"] < 1e5
