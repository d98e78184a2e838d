"""Sources that do not fit in memory: streams, memory maps and Dask arrays."""
