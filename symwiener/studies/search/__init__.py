"""The search behind `identify`: a climb through structures by short descents, and a full fit."""
