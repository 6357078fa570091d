"""A quantiser's step, which the moments barely see but the levels of y show at once."""

from symwiener.model.sensors import quantize, sat
from symwiener.numeric.levels import level_spacing
from symwiener.system.problem import Problem


def visible_step(problem: Problem) -> dict[int, float]:
    """The step by position, if it is unknown and y is the quantiser's own, unscaled output."""
    system, sensor = problem.system, problem.system.model.sensor
    while sensor.func is sat:
        sensor = sensor.args[0]
    if sensor.func is not quantize or sensor.args[1] not in system.symbols:
        return {}
    step = level_spacing(problem.outputs())
    return {} if step is None else {system.symbols.index(sensor.args[1]): step}
