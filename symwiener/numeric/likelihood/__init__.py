"""The density of one output given m through a `channel`, its scores, and its integrals over y.

`marginal` has the density from the compiled predictor. `outputs` integrates it over y on `panels`,
for the `information` and the `quantiles`.
"""
