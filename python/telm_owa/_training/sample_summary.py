"""Fitting a `SampleSummary` to rows, and drawing synthetic rows that have its moments."""

from typing import Any

import numpy as np

from .._model.layer import Layer
from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs, MultilabelOutputs
from .._model.sample_summary import DenseMoments, SampleSummary, SparseMoments
from .._validation.arrays import FloatArray, IndexArray
from .._validation.dataset import EncodedDataset
from .._validation.features import FeatureMatrix, wrap_matrix

_MAX_FACTORS = 32
_MAX_DENSITY_ENTRIES = 2**22
_MIN_CLASS_ROWS = 2  # the mean of a class with one row would be that row


def get_class_indices(dataset: EncodedDataset) -> IndexArray:
    """A 2-D y counts as one class."""
    assert dataset.y is not None
    return dataset.y.astype(np.intp) if dataset.y.ndim == 1 else np.zeros(len(dataset), np.intp)


def scale_weights_to_totals(dataset: EncodedDataset) -> FloatArray:
    """Return sample weights with which each class of a subsample has its full total."""
    classes, totals = get_class_indices(dataset), dataset.compute_class_totals()
    weights = np.ones(len(dataset)) if dataset.sample_weight is None else dataset.sample_weight
    return np.asarray(weights / np.bincount(classes, weights)[classes] * totals[classes])


def summarize_sample(sample: EncodedDataset, layer: Layer) -> SampleSummary:
    from scipy import sparse

    classes, totals = get_class_indices(sample), sample.compute_class_totals()
    weights, sizes = scale_weights_to_totals(sample), np.bincount(classes, minlength=len(totals))
    weights /= weights.sum()
    X = sample.features.materialize_rows().astype(np.float64)
    uses_square_roots = layer.scaling == "hellinger"
    if uses_square_roots:
        _raise_to_signed_power(X, 0.5)
    # Row c of `averaging` holds the weights of class c's mean.
    averaging = sparse.csr_array(
        (weights / np.bincount(classes, weights)[classes], (classes, np.arange(len(sample)))),
        shape=(len(totals), len(sample)),
    )

    def compute_class_means(matrix: Any) -> FloatArray:
        means = averaging @ matrix
        means = means.toarray() if sparse.issparse(means) else means
        means[sizes < _MIN_CLASS_ROWS] = weights @ matrix
        return np.asarray(means)

    moments: DenseMoments | SparseMoments
    if isinstance(X, np.ndarray):
        class_means = X[0] + compute_class_means(X - X[0])  # exact for a constant feature
        residuals = np.sqrt(weights)[:, None] * (X - class_means[classes])
        moments = DenseMoments(class_means, *_factorize_covariance(residuals))
    else:
        is_nonzero = (X != 0).astype(np.float64)
        density = weights @ is_nonzero
        mean, mean_square = (_divide(weights @ matrix, density) for matrix in (X, X * X))
        is_small = len(totals) * X.shape[1] <= _MAX_DENSITY_ENTRIES
        densities = compute_class_means(is_nonzero) if is_small else density[None]
        moments = SparseMoments(densities, mean, np.sqrt(np.maximum(mean_square - mean**2, 0)))
    return SampleSummary(totals, sizes, uses_square_roots, moments)


def _factorize_covariance(residuals: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return F and s with RᵀR ≈ FᵀF + diag(s²), from the principal components of correlation."""
    std = np.linalg.norm(residuals, axis=0)
    _, singular_values, components = np.linalg.svd(_divide(residuals, std), full_matrices=False)
    factors = np.zeros((min(_MAX_FACTORS, len(std)), len(std)))  # the same size for any row count
    rank = min(len(factors), len(components))
    factors[:rank] = singular_values[:rank, None] * components[:rank]
    return factors * std, std * np.sqrt(np.maximum(1 - (factors**2).sum(axis=0), 0))


def draw_synthetic_rows(
    summary: SampleSummary, class_sizes: IndexArray, model: FittedModel, n_threads: int
) -> EncodedDataset:
    """Draw `class_sizes` rows of each class, weighted to the summary's class totals.

    The rows are a deterministic function of the arguments. `model` predicts a 2-D y for them.
    """
    generator = np.random.default_rng(int(summary.class_totals.sum() % 2**32))
    classes = np.repeat(np.arange(len(class_sizes)), class_sizes)
    weights = summary.class_totals[classes] / class_sizes[classes]
    if isinstance(summary.moments, DenseMoments):
        X = _draw_dense_rows(summary.moments, classes, weights / weights.sum(), generator)
    else:
        X = _draw_sparse_rows(summary.moments, class_sizes, generator)
    if summary.uses_square_roots:
        _raise_to_signed_power(X, 2)
    features = wrap_matrix(X)
    if isinstance(model.outputs, ClassificationOutputs):
        y: Any = classes.astype(np.int32)
    else:
        y = _draw_y(model, features, generator, n_threads)
    return EncodedDataset(features, y, model.outputs.count, weights, summary.class_totals)


def _draw_dense_rows(
    moments: DenseMoments, classes: IndexArray, weights: FloatArray, generator: np.random.Generator
) -> FloatArray:
    """The rows match the means and variances exactly, so repeated saves add no sampling error."""
    starts, sizes = np.unique(classes, return_index=True, return_counts=True)[1:]

    def draw_centered_noise(column_count: int) -> FloatArray:
        noise = generator.standard_normal((len(classes), column_count))
        noise -= np.repeat(np.add.reduceat(noise, starts) / sizes[:, None], sizes, axis=0)
        return np.asarray(noise * np.sqrt(weights)[:, None])

    rank = min(len(moments.factors), len(classes) - len(sizes))
    scores = np.linalg.qr(draw_centered_noise(rank))[0]
    residuals = scores @ moments.factors[:rank]
    if rank < len(classes) - len(sizes):
        noise = draw_centered_noise(len(moments.residual_std))
        noise -= scores @ (scores.T @ noise)
        residuals += noise * _divide(moments.residual_std, np.linalg.norm(noise, axis=0))
    return np.asarray(moments.class_means[classes] + residuals / np.sqrt(weights)[:, None])


def _draw_sparse_rows(
    moments: SparseMoments, class_sizes: IndexArray, generator: np.random.Generator
) -> Any:
    from scipy import sparse

    n_features, blocks = len(moments.value_mean), []
    for class_index in np.flatnonzero(class_sizes).tolist():
        size = class_sizes[class_index]
        density = moments.densities[min(class_index, len(moments.densities) - 1)]
        columns = np.flatnonzero(density > 0)
        # Stochastic rounding keeps each feature's count of nonzeros as close as possible.
        counts = np.minimum(size * density[columns] + generator.random(len(columns)), size)
        counts = counts.astype(np.intp)
        rows = [generator.choice(size, count, replace=False) for count in counts[counts > 0]]
        columns = np.repeat(columns, counts)
        values = generator.normal(moments.value_mean[columns], np.abs(moments.value_std[columns]))
        coordinates = np.concatenate([*rows, columns[:0]]), columns
        blocks.append(sparse.csr_array((values, coordinates), shape=(size, n_features)))
    return sparse.vstack(blocks, "csr")


def _draw_y(
    model: FittedModel, features: FeatureMatrix, generator: np.random.Generator, n_threads: int
) -> FloatArray:
    y = model.predict("predict", features.to_native(), False, n_threads).reshape(len(features), -1)
    if isinstance(model.outputs, MultilabelOutputs):
        return np.asarray(np.where(y, 1.0, -1.0))
    uncertainty = model.output_layer.uncertainty
    return np.asarray(generator.normal(y, np.abs(uncertainty.error_std)) if uncertainty else y)


def _raise_to_signed_power(X: Any, exponent: float) -> None:
    values = X if isinstance(X, np.ndarray) else X.data
    np.copysign(np.abs(values) ** exponent, values, out=values)


def _divide(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Divide by a non-negative `denominator`, where a zero has a zero numerator."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, 1))
