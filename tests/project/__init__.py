"""The manual, the package's entry points and the source layout."""
