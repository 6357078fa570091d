"""Arrays only: filtering, quadrature, the solver and covariances."""
