"""Indirect inference: fit an auxiliary model, then find the θ that would have given that fit."""
