"""The law of y given m and the past: compiled kernels and their data.

A sample is taken in by one integral over v. The sensor's `curve` and its `edges` are fitted by
polynomial `pieces`, which `sensor` hands to the kernels. `search` finds the `cells` of it that
matter, `nodes` lays a rule on them, and `integral` sums it.

Under `white` noise that is all. Otherwise the noise's state is a `mixture` of Gaussians, which
`update` carries onto the nodes. `forward` runs along a record, and `backward` smooths it.
"""
