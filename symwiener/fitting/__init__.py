"""A fit: coordinates → start → solve → intervals → checks → `Fit`."""
