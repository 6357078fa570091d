"""A model at work on data: experiments, dynamics, noise, the predictor and simulation."""
