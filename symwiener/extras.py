"""Libraries that only some features need."""

from importlib import import_module
from typing import Any

from symwiener.errors import MissingExtra


def require(module: str, *, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtra(
            f"This needs {module.partition('.')[0]}, which is not installed. "
            f'In the symwiener checkout, run: pip install ".[{extra}]"'
        ) from None
