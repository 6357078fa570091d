"""The regression of y on past inputs, in numbers.

`any_law` is general, but simulates a small part of Σ between samples. Where u and v are
`gaussian` that is not needed, so Σ is exact, and cheaper too.
"""
