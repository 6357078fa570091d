"""The package's own symbols. No symbol carries assumptions, so one name is one symbol."""

from sympy import Function, Symbol

x = Symbol("x")  # the sensor's argument
q = Symbol("q")  # the forward shift
s = Symbol("s")  # the Laplace variable of a filter that has no q, and otherwise a parameter
m = Symbol("m")  # the sensor's noise-free input, G(q) u + offset
t = Symbol("t")
u = Function("u")
f = Function("f")  # a sensor that is left unspecified
omega = Symbol("omega")  # frequency, in radians a sample
