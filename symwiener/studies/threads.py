"""BLAS splits a sum among its threads, so the last digits depend on how many it has."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

_lock = threading.Lock()
_limits: list[Any] = []  # one for each call under way; the oldest holds the user's setting


def on_one_thread(function: Callable[[Any], Any], item: Any) -> Any:
    """`function(item)` with one BLAS thread. The last of concurrent calls lifts the limit."""
    with _lock:
        _limits.append(_libraries().limit(limits=1))
    try:
        return function(item)
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
