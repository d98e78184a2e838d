"""One module for each format version. `save` writes only the latest."""
