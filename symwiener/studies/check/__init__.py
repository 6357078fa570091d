"""Every form at one point, against quadrature and against simulation.

These routes share as little as they can with those that they test.
"""

from symwiener.studies.check.agreement import FormReport, check

__all__ = ["FormReport", "check"]
