"""Exact closed forms and estimators for stochastic Wiener systems.

z(t) = G(q, θ) u(t) + v(t)        y(t) = f(z(t)) + e(t)
"""

import lazy_loader

__version__ = "0.3.0"

# The stub beside this file lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
