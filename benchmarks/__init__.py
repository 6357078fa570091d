"""Timings beside the best alternative. Run one with `python -m benchmarks.NAME`."""
