"""A quantiser's step, which the moments barely see but the levels of y show at once."""

import numpy as np

from symwiener.estimators.problem import Problem
from symwiener.model.sensors import quantize, sat

_BINS, _PADDING = 1024, 16


def visible_step(problem: Problem) -> dict[int, float]:
    """The step by position, if it is unknown and y is the quantiser's own, unscaled output."""
    system, sensor = problem.system, problem.system.model.sensor
    while sensor.func is sat:
        sensor = sensor.args[0]
    if sensor.func is not quantize or sensor.args[1] not in system.symbols:
        return {}
    y = np.concatenate([span.y for span in problem.spans])
    reach = 4 * problem.output_scale
    counts, _ = np.histogram(y - problem.output_centre, _BINS, (-reach, reach))
    power = np.abs(np.fft.rfft(counts, _BINS * _PADDING)) ** 2
    power[: np.argmax(np.diff(power) > 0)] = 0  # the lobe that any spread of values has
    if power.max() < 12 * counts.sum():
        return {}
    first = int(np.argmax(power > 0.7 * power.max()))  # a harmonic may be as strong
    peak = first + int(power[first : first + 2 * _PADDING].argmax())
    return {system.symbols.index(sensor.args[1]): 2 * reach * _PADDING / peak}
