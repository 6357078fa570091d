"""The density of one output given m through a `channel`, its scores, and its integrals over y.

There are two routes. Under Gaussian noises most samples share their nodes, which is far cheaper:
`nodes` and `mixture` for the density, and `output_nodes` for the `information`. Any other sample
needs its `own_nodes`: `windows` on a `curve`, `cuts` at its `edges`, and `panels`. `outputs`
integrates that route over y, for the information and the `quantiles`.

`binning` and `sampling` reduce the information of a whole record to that at a few values of m.
"""
