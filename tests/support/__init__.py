"""Data generators, assertions and process helpers that the tests share."""
