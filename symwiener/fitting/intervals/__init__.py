"""Step 4: the sandwich where the criterion is quadratic, and its profile where it is not."""
