"""Closed forms for common sensors, ready to read or import. `python -m derivations` writes them."""
