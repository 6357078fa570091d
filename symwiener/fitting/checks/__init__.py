"""Step 5: what the residuals say of the model. Faults are found at once, and checks on demand."""
