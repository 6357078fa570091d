"""Accuracy, Monte Carlo, design and structure search."""
