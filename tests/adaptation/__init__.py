"""The behavior of adapt, suggest and the predictive uncertainty."""
