"""The moments of X that replace a stream's rows in a saved file."""

from typing import Any

from numpy.typing import NDArray

from .._validation.arrays import FloatArray
from .._validation.record import Record


class DenseMoments(Record):
    """Within each class, the covariance is FᵀF + diag(residual_std²), with F = `factors`."""

    class_means: FloatArray  # (classes, d)
    factors: FloatArray  # (k, d)
    residual_std: FloatArray  # (d,)


class SparseMoments(Record):
    """Each feature is independently zero, or has the given mean and standard deviation."""

    densities: FloatArray  # (classes, d), or (1, d) for all classes: the probability of a nonzero
    value_mean: FloatArray  # (d,)
    value_std: FloatArray  # (d,)


class SampleSummary(Record):
    """A distribution fitted to a subsample. A 2-D y counts as one class."""

    class_totals: FloatArray  # each class's total weight in all the rows
    class_sizes: NDArray[Any]  # each class's number of rows in the subsample
    uses_square_roots: bool  # whether the moments are those of sign(x) √|x|
    moments: DenseMoments | SparseMoments
