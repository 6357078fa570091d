"""The law of y given m and the past, when the noise has memory: compiled kernels and their data.

The noise's state is a `mixture` of Gaussians with one covariance. A sample is taken in by one
integral over v: `nodes` places it on a `piecewise` polynomial copy of the sensor, and `update` sums
it. `forward` runs along a record, and `backward` smooths what it leaves.

A *dual* array holds values at index 0 of its first axis, and then their derivatives.
"""
