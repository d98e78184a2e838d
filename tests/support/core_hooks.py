"""The tests' only access to the core's execution options."""

from contextlib import contextmanager

from telm_owa._native import core


@contextmanager
def _override_options(**values):
    options = core.execution_options
    previous_values = {name: getattr(options, name) for name in values}
    try:
        for name, value in values.items():
            setattr(options, name, value)
        yield
    finally:
        for name, value in previous_values.items():
            setattr(options, name, value)


def force_large_input_paths():
    """Return a context manager without the size thresholds for threads and mixed precision."""
    return _override_options(min_parallel_flops=0, min_mixed_saving_flops=-1e300)


def disable_hidden_output_cache():
    """Return a context manager in which every pass recomputes H."""
    return _override_options(row_cache_bytes=0)


def override_dot_product_instructions(is_enabled):
    """Return a context manager that enables or disables the integer dot product instructions."""
    return _override_options(allow_dot_products=is_enabled)


def override_system_root(directory):
    """Return a context manager in which the core reads proc/ and sys/ under `directory`."""
    return _override_options(system_root=str(directory))
