"""The one way from θ and the inputs to m and ∂m/∂θ: a path for each input, and their sum."""

from symwiener.system.dynamics.coefficients import Coefficients
from symwiener.system.dynamics.path import BLOCK
from symwiener.system.dynamics.total import Dynamics

__all__ = ["BLOCK", "Coefficients", "Dynamics"]
