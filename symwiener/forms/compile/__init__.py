"""The bridge from expressions to NumPy."""

from symwiener.forms.compile.emit import Compiled, compile_function
from symwiener.forms.compile.moments import compile_jets, compile_moments

__all__ = ["Compiled", "compile_function", "compile_jets", "compile_moments"]
