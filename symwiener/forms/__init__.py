"""The closed forms of a model, and the one bridge from expressions to numbers."""
