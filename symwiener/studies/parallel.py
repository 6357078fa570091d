"""One function over many items: in this process, on every core, or on a Dask cluster."""

import math
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from numbers import Integral
from typing import Any

from symwiener.display.progress import track
from symwiener.errors import SymwienerError
from symwiener.studies.engines import Function, on_cluster, on_cores, on_one_thread

START_UP = 2.0  # seconds that new processes spend on imports and compilation
DISPATCH = 0.1  # seconds lost in handing a job to processes that are running


def parallel_map(
    function: Function, items: Sequence[Any], workers: Any, description: str
) -> list[Any]:
    """`[function(item) for item in items]`, with progress. Both must pickle."""
    with closing(Workers.of(workers).map(function, items)) as results:
        return list(track(results, len(items), description))


class Workers:
    """Where jobs run. Jobs that share one also share the cost of starting its processes."""

    def __init__(self, limit: float, client: Any = None) -> None:
        self.limit, self.client, self._price = limit, client, START_UP

    @classmethod
    def of(cls, workers: Any) -> "Workers":
        """From None (every core), the most processes to use, or a Dask `Client`."""
        if isinstance(workers, cls):
            return workers
        if workers is None:
            return cls(math.inf)
        if hasattr(workers, "scheduler_info") and hasattr(workers, "submit"):
            if workers.status != "running":
                raise SymwienerError(f"The Dask client is {workers.status}. Connect a new one.")
            return cls(math.inf, workers)
        if not isinstance(workers, Integral) or int(workers) < 1:
            raise SymwienerError(
                f"workers must be a whole number from 1 up or a Dask Client, not {workers!r}. "
                "Leave it out to use every core."
            )
        return cls(int(workers))

    def map(self, function: Function, items: Sequence[Any]) -> Generator[Any, None, None]:
        """The results in order, as they come. Closing the generator stops the work."""
        task = partial(on_one_thread, function)
        if self.client is not None:
            yield from on_cluster(task, items, self.client)
            return
        spent = slowest = 0.0
        for done, item in enumerate(items, 1):
            start = time.perf_counter()
            result = task(item)
            took = time.perf_counter() - start
            yield result
            spent, slowest = spent + took, max(slowest, took)
            left = len(items) - done
            # The slowest item probably paid for compiling, so it says little about the rest.
            pace = (spent - min(slowest, START_UP)) / done
            if spent > DISPATCH and (processes := self._worth_starting(left, pace)):
                self._price = DISPATCH
                yield from on_cores(task, items[done:], processes)
                return
        # Many short jobs make a long one, so each lowers the bar for the next.
        self._price = max(DISPATCH, self._price - spent / 4)

    def _worth_starting(self, left: int, pace: float) -> int:
        """How many processes to share the items that are left, or 0 if that saves no time."""
        if self.limit == 1 or left * pace <= self._price:
            return 0
        from joblib import cpu_count

        self.limit = min(self.limit, cpu_count())
        saving = (left - math.ceil(left / self.limit)) * pace
        return int(self.limit) if saving > self._price else 0
