"""For timing a first call without starting a new process."""

import sys

from sympy.core.cache import clear_cache


def clear_caches() -> None:
    """SymPy's, and those on every function and method of the package."""
    clear_cache()
    for name, module in list(sys.modules.items()):
        if name.startswith("symwiener"):
            owners = [module, *(item for item in vars(module).values() if isinstance(item, type))]
            for item in (item for owner in owners for item in vars(owner).values()):
                if clear := getattr(getattr(item, "__func__", item), "cache_clear", None):
                    clear()
