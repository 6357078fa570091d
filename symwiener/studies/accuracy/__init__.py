"""What a method will reach, before there are any data."""

from symwiener.studies.accuracy.forecast import Forecast, accuracy
from symwiener.studies.accuracy.result import Accuracy

__all__ = ["Accuracy", "Forecast", "accuracy"]
