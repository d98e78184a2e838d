"""Selection of alpha and of the linear nodes' gain from a stream's sufficient statistics."""

from typing import NamedTuple

import numpy as np

from .._model.stream import StreamStatistics
from .._native import core
from .._validation.arrays import FloatArray
from .packed_statistics import compute_shifted_rows, unpack_statistics
from .sample_summary import scale_weights_to_totals

# The candidates and the cost follow the search on rows, which docs/method.md describes.
_LINEAR_RATIOS = (1e-2, 1e1, 1e4)
_LOG10_ALPHAS = np.arange(-8, 2.01, 0.25)  # relative to the total variance of a row's h
_DEFAULT_LOG10_ALPHA = -3  # where y is constant, or there are too few rows
_LOG_COST_PER_DECADE = 0.01
_NEGLIGIBLE_REGRESSION_ERROR = 1e-4
_NEGLIGIBLE_CLASSIFICATION_ERROR = 0.1
_BRIER_WEIGHT = 0.9  # with all the rows, the squared error favors nonlinear fits more than on 512
_INVERSE_TEMPERATURES = 2 ** np.arange(0, 5.01, 0.5)
_MIN_TEMPERATURE = 1 / 16  # separable rows would give certainty
_PRIOR_ROWS = 16  # a correction from m rows is multiplied by m / (m + this)
_MAX_LOO_SCORES = 2**13  # rows times outputs
_MIN_TEMPERATURE_ROWS = 128


class CrossValidationResult(NamedTuple):
    cost: float
    alpha: float
    linear_factor: float  # on the layer's linear_gain
    error_variance: FloatArray  # (C,)
    temperature: float | None


class _Sample(NamedTuple):
    """Rows that the statistics include. Their exact leave-one-out errors correct the estimate."""

    rows: FloatArray  # (h, y), about the same origin as the moments
    weights: FloatArray
    totals: FloatArray  # the weight of all the rows that each stands for, shrunk if they are few


class _Problem(NamedTuple):
    moments: FloatArray  # of (h, y), about the mean if there is an intercept
    variances: FloatArray  # their diagonal about the mean
    n_hidden: int
    row_count: int
    total_weight: float
    fit_intercept: bool
    y_origin: FloatArray
    is_multiclass: bool
    sample: _Sample | None


def cross_validate(
    statistics: StreamStatistics, is_multiclass: bool, fit_intercept: bool, alpha: float | None
) -> CrossValidationResult:
    """Estimate the errors at `alpha`, or select it and the linear gain if it is None."""
    config, sums = statistics.accumulator_config, unpack_statistics(statistics)
    layer, total_weight = config.layer, sums[-1, -1]
    shift, mean = (
        np.concatenate([config.hidden_shift, config.y_shift]),
        sums[-1, :-1] / total_weight,
    )
    moments = sums[:-1, :-1] - total_weight * np.outer(mean, mean)
    variances, origin = np.maximum(np.diagonal(moments), 0), mean + shift
    if not fit_intercept:
        moments += total_weight * np.outer(origin, origin)
        origin = np.zeros_like(origin)
    n_hidden, n_nonlinear = layer.n_hidden, layer.n_hidden - layer.n_linear
    problem = _Problem(
        moments,
        variances,
        n_hidden,
        statistics.row_count,
        total_weight,
        fit_intercept,
        origin[n_hidden:],
        is_multiclass,
        _build_sample(statistics, shift - origin, total_weight),
    )
    nonlinear, linear = variances[:n_nonlinear].sum(), variances[n_nonlinear:n_hidden].sum()
    if alpha is not None or layer.is_frozen or not (nonlinear > 0 and linear > 0):
        return _evaluate_gain(problem, layer.n_linear, 1.0, alpha)
    factors = (float(np.sqrt(ratio * nonlinear / linear)) for ratio in _LINEAR_RATIOS)
    results = (_evaluate_gain(problem, layer.n_linear, factor, None) for factor in factors)
    return min(results, key=lambda result: result.cost)


def _build_sample(
    statistics: StreamStatistics, offset: FloatArray, total_weight: float
) -> _Sample | None:
    if (dataset := statistics.sample) is None:
        return None
    max_rows = max(_MAX_LOO_SCORES // dataset.n_outputs, _MIN_TEMPERATURE_ROWS)
    indices = core.sample_stratified_indices(len(dataset), max_rows)
    totals = scale_weights_to_totals(dataset)[indices]
    totals *= total_weight / totals.sum() * len(indices) / (len(indices) + _PRIOR_ROWS)
    dataset = dataset.select_rows(indices)
    assert dataset.sample_weight is not None
    rows = compute_shifted_rows(statistics.accumulator_config, dataset)[:, :-1] + offset
    return _Sample(rows, dataset.sample_weight, totals)


def _evaluate_gain(
    problem: _Problem, n_linear: int, linear_factor: float, alpha: float | None
) -> CrossValidationResult:
    """Generalized cross-validation (Golub, Heath and Wahba 1979) of every alpha at once.

    With the eigenvalues λ of HᵀH, the error is the mean squared residual over (1 − df/N)², where
    df = Σ λ / (λ + alpha), plus 1 for an intercept.
    """
    n_hidden, row_count, moments = problem.n_hidden, problem.row_count, problem.moments
    factors = np.repeat([1, linear_factor], [n_hidden - n_linear, n_linear])
    eigenvalues, basis = np.linalg.eigh(moments[:n_hidden, :n_hidden] * np.outer(factors, factors))
    eigenvalues, basis = np.maximum(eigenvalues, 0), factors[:, None] * basis
    projections, y_scatter = basis.T @ moments[:n_hidden, n_hidden:], problem.variances[n_hidden:]
    node_variances = factors**2 * problem.variances[:n_hidden] / row_count
    alphas = (node_variances.sum() or 1.0) * 10**_LOG10_ALPHAS
    if alpha is not None:
        alphas = np.array([max(alpha, alphas[0])])

    inverses = 1 / (eigenvalues + alphas[:, None])
    explained = (2 - eigenvalues * inverses) * inverses @ projections**2
    residuals = np.maximum(np.diagonal(moments)[n_hidden:] - explained, 0)
    residual_df = row_count - problem.fit_intercept - inverses @ eigenvalues
    is_valid = residual_df >= 1  # below that, the ratio is mostly rounding error
    inflation = (row_count / np.maximum(residual_df, 1)) ** 2
    errors = residuals * inflation[:, None]
    errors[~is_valid] = y_scatter

    brier_gaps, temperatures = np.zeros(len(alphas)), np.zeros(len(alphas))
    if sample := problem.sample:
        coordinates, y = sample.rows[:, :n_hidden] @ basis, sample.rows[:, n_hidden:]
        leverages = inverses @ coordinates.T**2 + problem.fit_intercept / problem.total_weight
        denominators = np.maximum(1 - sample.weights * leverages, np.finfo(float).eps)
        for index in np.flatnonzero(is_valid).tolist():
            fit_residuals = y - coordinates @ (inverses[index, :, None] * projections)
            loo_residuals = fit_residuals / denominators[index, :, None]
            # The mean leverage understates the error where a few rows have much more.
            excess = sample.totals @ (loo_residuals**2 - inflation[index] * fit_residuals**2)
            errors[index] += np.maximum(excess, 0)
            if problem.is_multiclass:
                brier_gaps[index], temperatures[index] = _compare_brier_score(
                    y + problem.y_origin, loo_residuals, sample.totals
                )

    costs = _compute_costs(problem, errors, brier_gaps)
    # Of two fits with a similar error, the smoother is more robust to drift.
    nonlinear_variance = node_variances[: n_hidden - n_linear].sum() or 1.0
    decades = np.log10(alphas / (node_variances.sum() or 1.0)) + np.log10(
        alphas / nonlinear_variance
    )
    # The log of an error with ν degrees of freedom has the standard error √(2/ν).
    costs = np.log(costs) - _LOG_COST_PER_DECADE * decades + np.sqrt(2 / np.maximum(residual_df, 1))
    costs[~is_valid] = np.inf
    index = int(costs.argmin())
    if alpha is None and np.isinf(costs[index]):
        index = int(np.searchsorted(_LOG10_ALPHAS, _DEFAULT_LOG10_ALPHA))
    has_temperature = alpha is None and sample and len(sample.rows) >= _MIN_TEMPERATURE_ROWS
    return CrossValidationResult(
        costs[index],
        float(alphas[index]) if alpha is None else alpha,
        linear_factor,
        np.minimum(errors[index], y_scatter) / problem.total_weight,
        float(temperatures[index]) if has_temperature and temperatures[index] else None,
    )


def _compare_brier_score(
    y: FloatArray, loo_residuals: FloatArray, weights: FloatArray
) -> tuple[float, float]:
    """Return the least Brier score minus the squared error, and the temperature of the former."""
    scores = y - loo_residuals
    scores -= scores.max(axis=1, keepdims=True)
    probabilities = np.exp(_INVERSE_TEMPERATURES[:, None, None] * scores)
    probabilities /= probabilities.sum(axis=2, keepdims=True)
    brier_scores = ((2 * probabilities - 1 - y) ** 2).sum(axis=2) @ weights
    # Clipping keeps one row of high leverage from deciding.
    squared_error = np.minimum(loo_residuals**2, 4).sum(axis=1) @ weights
    temperature = max(1 / _INVERSE_TEMPERATURES[brier_scores.argmin()], _MIN_TEMPERATURE)
    return brier_scores.min() - squared_error, temperature


def _compute_costs(problem: _Problem, errors: FloatArray, brier_gaps: FloatArray) -> FloatArray:
    y_scatter = problem.variances[problem.n_hidden :]
    if not (is_varying := y_scatter > 0).any():
        return np.full(len(errors), np.inf)
    if not problem.is_multiclass:
        relative_errors = errors[:, is_varying] / y_scatter[is_varying]
        return np.asarray(_NEGLIGIBLE_REGRESSION_ERROR + relative_errors.mean(axis=1))
    squared_errors = errors.sum(axis=1)
    blended = squared_errors + _BRIER_WEIGHT * np.maximum(brier_gaps, -squared_errors)
    return np.asarray(_NEGLIGIBLE_CLASSIFICATION_ERROR + blended / y_scatter.sum())
