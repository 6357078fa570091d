"""The first estimate, which every method sets out from, found from the data alone."""

from symwiener.fitting.start.search import Start, find_start

__all__ = ["Start", "find_start"]
