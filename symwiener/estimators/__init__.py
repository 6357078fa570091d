"""Three criteria, the table of methods, and the Fit."""
