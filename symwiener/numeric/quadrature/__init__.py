"""The integrals and endless sums in a form.

`ladders` are fixed rules that all samples share, and serve a smooth integrand at a fraction of the
cost. The samples that fail their tests, as at a kink, go on to the `adaptive` rules.
"""
