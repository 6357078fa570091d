"""What each method minimises, and the table of methods."""
