"""The search behind `identify`: structures are screened cheaply, and a few fitted in full."""
