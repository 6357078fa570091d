"""Step 1: the coordinates that the solver works in, and where it may go."""
