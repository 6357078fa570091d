"""Step 2: the first estimate, which every method sets out from, found from the data alone."""
