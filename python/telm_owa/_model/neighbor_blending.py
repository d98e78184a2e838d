"""Prediction for a model from a file of format 1 that stores target rows.

A row's scores s become 0.4 s + 0.6 sum_j a_j s_j / sum_j a_j. The sum is over its 11 nearest stored
rows by the cosine c_j between centered hidden activations, s_j are their stored scores, and
a_j = max(c_j, 0)^4. Format 1 fixes these constants.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core
from .._validation.arrays import FloatArray, IndexArray, check_finite
from .._validation.features import FeatureMatrix
from .._validation.record import Record
from .layer import Layer
from .output_layer import OutputLayer

_NEIGHBOR_COUNT = 11
_AFFINITY_POWER = 4
_OWN_SCORE_WEIGHT = 0.4
_IDENTICAL_ROW_COSINE = 1 - 1e-5  # above it, a row takes its nearest neighbor's scores
_BATCH_ROWS = 256


class StoredNeighbors(Record):
    center: FloatArray  # (L,)
    directions: NDArray[Any]  # (M, L): the centered activations, normalized to unit length
    scores: FloatArray  # (M, C)


class NeighborBlendingPredictor:
    """Has the methods of `core.Predictor`, and always computes the row's own scores in double."""

    def __init__(self, layer: Layer, output_layer: OutputLayer, neighbors: StoredNeighbors) -> None:
        self._layer, self._neighbors = layer.native, neighbors
        self._predictor = core.Predictor(layer.native, output_layer, False)
        self._temperature = output_layer.temperature
        row_count = len(neighbors.scores)
        for name, shape in [
            ("center", (layer.n_hidden,)),
            ("directions", (row_count, layer.n_hidden)),
            ("scores", (row_count, len(output_layer.intercept))),
        ]:
            array = getattr(neighbors, name)
            if array.shape != shape:
                raise ValueError(
                    f"stored_neighbors.{name} must have shape {shape}, got {array.shape}"
                )
            check_finite(f"stored_neighbors.{name}", array)

    def predict_scores(self, X: "core.FeatureMatrix", n_threads: int) -> FloatArray:
        scores = self._predictor.predict_scores(X, n_threads)
        features = (
            FeatureMatrix(X)
            if isinstance(X, np.ndarray)
            else FeatureMatrix(X.matrix, X.row_indices)
        )
        for start in range(0, len(scores) if len(self._neighbors.scores) else 0, _BATCH_ROWS):
            indices = np.arange(start, min(start + _BATCH_ROWS, len(scores)))
            activations = self._layer.transform(features.select_rows(indices).to_native())
            scores[indices] = self._blend_scores(scores[indices], activations)
        return scores

    def predict_argmax(self, X: "core.FeatureMatrix", n_threads: int) -> IndexArray:
        indices: IndexArray = self.predict_scores(X, n_threads).argmax(axis=1)
        return indices

    def predict_probabilities(
        self, X: "core.FeatureMatrix", n_threads: int, is_multilabel: bool
    ) -> FloatArray:
        assert not is_multilabel, "only TELM-OWA's classifier stored rows"
        scores = self.predict_scores(X, n_threads)
        weights = np.exp((scores - scores.max(axis=1, keepdims=True)) / self._temperature)
        probabilities: FloatArray = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    def _blend_scores(self, scores: FloatArray, activations: FloatArray) -> FloatArray:
        neighbors = self._neighbors
        centered = activations - neighbors.center
        norms = np.linalg.norm(centered, axis=1, keepdims=True)
        directions = (centered / np.where(norms > 0, norms, 1)).astype(np.float32)
        cosines = directions @ neighbors.directions.T
        # A stable sort, so that the first of several identical stored rows wins.
        nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOR_COUNT]
        cosines = np.take_along_axis(cosines, nearest, axis=1).astype(np.float64)
        affinities = np.maximum(cosines, 0) ** _AFFINITY_POWER
        totals = affinities.sum(axis=1, keepdims=True)
        weighted_sums = np.einsum("ij,ijk->ik", affinities, neighbors.scores[nearest])
        means = np.divide(weighted_sums, totals, out=scores.copy(), where=totals > 0)
        blended = _OWN_SCORE_WEIGHT * scores + (1 - _OWN_SCORE_WEIGHT) * means
        is_stored = cosines[:, :1] > _IDENTICAL_ROW_COSINE
        return np.where(is_stored, neighbors.scores[nearest[:, 0]], blended)
