"""The fitting algorithms, as functions from validated input to the records of `_model`."""
