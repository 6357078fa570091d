"""Pictures of closed forms and studies. Each takes and returns Matplotlib axes."""

from symwiener.plots.curves import bla, forms, sensor, spectrum
from symwiener.plots.histograms import study

__all__ = ["bla", "forms", "sensor", "spectrum", "study"]
