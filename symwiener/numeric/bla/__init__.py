"""The regression of y on past inputs, in numbers.

`any_law` is general, but stands a polynomial in for the sensor between samples. Where u and v are
`gaussian` that is not needed, so Σ is exact, and cheaper too.
"""
