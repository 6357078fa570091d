"""Numba, set up once: the kernels are compiled together and kept on disk."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

# Counting references to the arrays of every call would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function, **options: Any) -> Function:
    """A function that only other kernels call."""
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    # Numba would compile it again for each constant that it is given.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(unliteral, kinds)), named)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A short one, whose call would cost more than its body."""
    return kernel(function, forceinline=True)


def entry_point(function: Callable[..., None]) -> Callable[..., None]:
    """Compiled on the first call, unless the cache has it."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # there is no folder to write to
        compiled = numba.njit(**_OPTIONS)(function)

    def call(*arguments: Any) -> None:
        if compiled.overloads:
            return compiled(*arguments)
        with event.install_listener("numba:compile", _Notice()):
            return compiled(*arguments)

    return call


def source_digest(folder: Path) -> str:
    """Numba's cache watches the entry point's own file, and not those of the kernels it calls."""
    files = sorted(folder.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Notice(event.Listener):
    is_given = False

    def on_start(self, event: Any) -> None:
        if not self.is_given:
            print("symwiener: compiling a kernel, to be kept on disk.", file=sys.stderr)
        self.is_given = True

    def on_end(self, event: Any) -> None:
        pass
