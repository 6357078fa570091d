"""Which sensor, and which input?"""

from symwiener.studies.design.optimum import Design, checked_interval, design

__all__ = ["Design", "checked_interval", "design"]
