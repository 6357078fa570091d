"""The bridge from expressions to NumPy."""

from symwiener.compile.emit import compile_function

__all__ = ["compile_function"]
