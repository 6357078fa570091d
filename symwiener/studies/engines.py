"""Where items run. joblib's processes and a Dask cluster both yield the results in order."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

from symwiener.errors import SymwienerError

ATTEMPTS = 3  # at an item whose worker dies
MAX_BATCH = 32  # items in one task of a cluster

Function = Callable[[Any], Any]
_blas = threading.RLock()


def on_one_thread(function: Function, item: Any) -> Any:
    """BLAS splits a sum among its threads, so the last digits depend on how many it has.

    The limit holds for the whole process, so concurrent calls take turns.
    """
    with _blas, _libraries().limit(limits=1):
        return function(item)


def on_cores(task: Function, items: Sequence[Any], processes: int) -> Iterator[Any]:
    """A worker's death breaks the whole pool, so a new one takes over from the first gap."""
    from joblib import Parallel, delayed

    settings = {"max_nbytes": None, "initializer": _end_with, "initargs": (_lifeline()[0],)}
    done, deaths = 0, []
    while done < len(items):
        try:
            with Parallel(processes, "loky", return_as="generator", **settings) as pool:
                with _deaf_children():
                    results = pool(map(delayed(task), items[done:]))
                for result in results:
                    try:
                        yield result
                    except GeneratorExit:  # If merely closed, joblib warns of unused results.
                        with suppress(CancelledError):
                            results.throw(CancelledError())
                        raise
                    done += 1
        except BrokenExecutor as error:
            deaths.append(done)
            if deaths.count(done) == ATTEMPTS:
                raise SymwienerError(
                    f"A worker died {ATTEMPTS} times at the same place, perhaps for lack of "
                    "memory. Use fewer workers."
                ) from error


def on_cluster(task: Function, items: Sequence[Any], client: Any) -> Iterator[Any]:
    """Dask itself repeats the tasks of a worker that dies."""
    from distributed import KilledWorker

    size = min(MAX_BATCH, 1 + len(items) // (16 * max(1, len(client.nthreads()))))
    # Sent once. Scattered data would die with its worker, but a task's result is made again.
    shared = client.submit(partial(partial, task), pure=False)
    batches = (partial(_batch, items[k : k + size]) for k in range(0, len(items), size))
    futures = [client.submit(batch, shared, pure=False) for batch in batches]
    try:
        for future in futures:
            yield from future.result()
    except (KilledWorker, CancelledError) as error:
        raise SymwienerError(f"The Dask cluster could not finish the job: {error}") from error
    finally:
        for future in (*futures, shared):
            future.release()


def _batch(items: Sequence[Any], task: Function) -> list[Any]:
    return [task(item) for item in items]


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Processes started here leave Ctrl-C to their parent, and print no traceback of their own."""
    if os.name != "posix":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Starting it later would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that is never written to. The system closes it when this process ends, however."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _end_with(parent: Any) -> None:
    """A worker whose parent is killed would otherwise linger for minutes."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
