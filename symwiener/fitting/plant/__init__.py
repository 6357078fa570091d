"""A fit in the plant's own terms: its local linear model, its modes, and its state space."""
