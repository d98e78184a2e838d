"""The statistics of the source domain that adaptation uses instead of its rows."""

from dataclasses import field
from typing import Self

import numpy as np

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.record import Record


class SourceStatistics(Record):
    """Weighted moments of the hidden activations H and of Y, centered if `is_centered`."""

    is_centered: bool
    total_weight: float
    scatter_trace: float  # tr(HᵀH)
    hidden_mean: FloatArray
    y_mean: FloatArray
    cross_moment: FloatArray  # YᵀH
    y_gram: FloatArray  # YᵀY
    basis: FloatArray  # U, (rank, L): orthonormal rows that span the source's output weights
    coefficients: FloatArray  # (C, rank): the output weights are (coefficients @ U)ᵀ
    fitted_gram: FloatArray  # FᵀF, with F = HUᵀ
    fitted_cross: FloatArray  # YᵀF
    solve_error: float  # the estimated relative error of the solve; 0 after a direct one
    loo_errors: FloatArray  # each output's leave-one-out error over its variance; may be empty
    linear_ratio: float  # the total variance of the linear nodes over that of the nonlinear ones
    # The defaults are for a fit without a search, and for the files of formats 1 and 2.
    loo_accuracy: float = 0.0  # 0 if unknown
    duplicate_radius: float = 0.0  # the squared distance within which rows are duplicates
    distinct_fraction: float = 1.0
    # These are empty without groups. The first two are fractions of each output's variance.
    out_of_group_errors: FloatArray = field(default_factory=lambda: np.empty(0))
    group_mean_variance: FloatArray = field(default_factory=lambda: np.empty(0))
    log_prior: FloatArray = field(default_factory=lambda: np.empty((0, 0)))

    @classmethod
    def from_native(cls, native: "core.SourceStatistics") -> Self:
        moments = native.moments
        return cls(
            native.is_centered,
            moments.total_weight,
            moments.scatter_trace,
            moments.hidden_mean,
            moments.y_mean,
            moments.cross_moment,
            moments.y_gram,
            native.basis,
            native.coefficients,
            native.fitted_gram,
            native.fitted_cross,
            native.solve_error,
            native.loo_errors,
            native.linear_ratio,
            native.loo_accuracy,
            native.duplicate_radius,
            native.distinct_fraction,
            native.out_of_group_errors,
            native.group_mean_variance,
            native.log_prior,
        )


class FeatureStatistics(Record):
    """Moments of the normalized features x, for drift correction."""

    mean: FloatArray
    std: FloatArray
    # (C, d), or empty if that is too large. Regression: E[x | y] = mean + (y - y_mean) @ slopes.
    # Classification: each class's mean minus the overall mean.
    slopes: FloatArray
    y_mean: FloatArray
    row_count: float  # the effective sample size

    @classmethod
    def from_native(cls, native: "core.FeatureStatistics") -> Self:
        return cls(
            native.mean,
            native.std,
            native.slopes,
            native.y_mean,
            native.row_count,
        )
