"""The version and the build configuration."""

from ._native import INSTRUCTION_SET, core

__version__ = "0.2.0"


def show_config() -> None:
    """Print the version, the instruction set in use, the default threads, Eigen and the compiler.

    Examples
    --------
    >>> show_config()  # doctest: +ELLIPSIS
    telm-owa: ...
    """
    int8_suffix = "_dotprod" if INSTRUCTION_SET == "baseline" else "_vnni"  # Arm, or x86
    print(f"telm-owa: {__version__}")
    print(f"instruction set: {INSTRUCTION_SET}{int8_suffix if core.has_int8_kernel() else ''}")
    print(f"threads: {core.get_default_thread_count()}")
    print(f"Eigen: {core.EIGEN_VERSION}")
    print(f"compiler: {core.COMPILER}")
