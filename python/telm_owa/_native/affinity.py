"""Protection of the CPU affinity mask while an OpenMP runtime loads.

With OMP_PROC_BIND, each copy of the OpenMP runtime binds the loading thread to one processor. The
next copy to load, the core's or scikit-learn's, would inherit that mask and use only one processor.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BINDING_VARIABLES = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}


def _list_runtime_processors() -> Iterator[int]:
    from threadpoolctl import threadpool_info

    for library in threadpool_info():
        if library["user_api"] == "openmp":
            runtime = ctypes.CDLL(library["filepath"])
            for place_index in range(runtime.omp_get_num_places()):
                processors = (ctypes.c_int * runtime.omp_get_place_num_procs(place_index))()
                runtime.omp_get_place_proc_ids(place_index, processors)
                yield from processors


@contextmanager
def unbind_thread() -> Iterator[None]:
    """Widen the affinity mask to the loaded runtimes' processors, and restore it on exit."""
    if sys.platform != "linux" or not _BINDING_VARIABLES & os.environ.keys():
        yield
        return
    original_mask = os.sched_getaffinity(0)
    os.sched_setaffinity(0, original_mask | set(_list_runtime_processors()))
    try:
        yield
    finally:
        os.sched_setaffinity(0, original_mask)
