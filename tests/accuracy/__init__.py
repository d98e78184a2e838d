"""Lower bounds on the test scores of the default parameters."""
