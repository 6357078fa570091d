"""The density of one output given m, its scores, and its integrals over y.

Under Gaussian noises most samples share their nodes: `nodes`, `mixture` and `information`. Any
other gets its own: `windows` on a `curve`, `cuts` at its `edges`, and `panels`, in a `channel`.
"""
