"""The ways to take E g(m + v), one to a file."""
