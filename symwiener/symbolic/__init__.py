"""Expectations, and the closed forms built on them."""
