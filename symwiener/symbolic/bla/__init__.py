"""The best linear approximation and its covariance, in closed form."""
