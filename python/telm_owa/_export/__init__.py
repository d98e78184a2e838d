"""Export of fitted models to other runtimes."""
