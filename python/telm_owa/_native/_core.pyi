"""The interface of each instruction set's module. `n_threads=0` selects the default."""

from collections.abc import Callable
from typing import Any, NewType

import numpy as np
from numpy.typing import NDArray

Layer = NewType("Layer", object)
Predictor = NewType("Predictor", object)
type Array = NDArray[Any]
type FloatArray = NDArray[np.float64]
type Fields = dict[str, Any]  # see `to_native` and `from_native` of the records in _model
# An array, or (array or (indptr, indices, data, n_features), row_indices or None).
type FeatureMatrix = Array | tuple[Any, NDArray[np.intp] | None]
# (features, y, n_outputs, sample_weight, class_totals)
type Dataset = tuple[FeatureMatrix, Array | None, int, FloatArray | None, FloatArray | None]
# (SourceStatistics, FeatureStatistics, Uncertainty)
type Source = tuple[Fields, Fields | None, Fields | None]
type ProgressCallback = Callable[[int], None] | None  # receives the number of rows read so far

MOST_GRAPH_ROWS: int
MOST_SCALING_ROWS: int
RARE_CLASS_ROWS: int

def hidden_output(
    rows: Array, weights: Array, bias: Array, activation: str, n_threads: int
) -> Array: ...
def gram(hidden: Array, is_dual: bool, n_threads: int) -> Array: ...
def cholesky_solve(gram: Array, sides: Array, alpha: float, n_threads: int) -> Array: ...
def check_finite(rows: FeatureMatrix, n_threads: int) -> None: ...
def largest_magnitude(rows: FeatureMatrix, n_threads: int) -> float: ...
def spread_rows(total: int, limit: int) -> NDArray[np.intp]: ...
def rare_rows(examples: Dataset, most: int) -> NDArray[np.intp]: ...
def take_turns(examples: Dataset, keys: Array) -> NDArray[np.intp]: ...
def is_outgrown(layer: Layer, scaling: str | None, sample: Dataset, n_threads: int) -> bool: ...
def encode_integers(labels: Array) -> tuple[Array, NDArray[np.int32]] | None: ...
def copy_weights(weights: FloatArray, n_threads: int) -> FloatArray: ...
def fit_layer(recipe: Fields, examples: Dataset, may_be_linear: bool, n_threads: int) -> Fields: ...
def make_layer(layer: Fields) -> Layer: ...
def transform(layer: Layer, rows: FeatureMatrix) -> FloatArray: ...
def dense_weights(layer: Layer) -> FloatArray: ...
def output_size(layer: Layer, input_size: float) -> float: ...
def scale_rows(layer: Layer, rows: FeatureMatrix) -> FloatArray: ...
def fit_on_layer(
    layer: Layer,
    examples: Dataset,
    settings: Fields,
    form: str,
    n_threads: int,
    report: ProgressCallback,
) -> Fields: ...
def fit_with_layer(
    recipe: Fields,
    examples: Dataset,
    settings: Fields,
    form: str,
    n_threads: int,
    report: ProgressCallback,
) -> Fields: ...
def adapt(
    layer: Layer,
    source: Source,
    examples: Dataset,
    unlabeled: FeatureMatrix | None,
    settings: Fields,
    form: str,
    may_rescale: bool,
    n_threads: int,
) -> Fields: ...
def fit_pooled(
    layer: Layer,
    examples: Dataset,
    support: Dataset,
    weight: float | None,
    settings: Fields,
    form: str,
    n_threads: int,
) -> Fields: ...
def fit_manifold(
    layer: Layer,
    examples: Dataset,
    support: Dataset,
    weight: float | None,
    settings: Fields,
    form: str,
    n_threads: int,
) -> Fields: ...
def find_shift(layer: Layer, sample: Dataset) -> Fields: ...
def sum_rows(
    layer: Layer, examples: Dataset, shift: Fields, n_threads: int, report: ProgressCallback
) -> FloatArray: ...
def fit_sums(
    layer: Layer,
    sums: FloatArray,
    shift: Fields,
    sample: Dataset,
    settings: Fields,
    n_threads: int,
) -> Fields: ...
def carry_sums_over(
    old_layer: Layer,
    new_layer: Layer,
    sums: FloatArray,
    shift: Fields,
    sample: Dataset,
    n_threads: int,
) -> tuple[FloatArray, Fields]: ...
def sums_size(n_hidden: int, n_outputs: int) -> int: ...
def check_source(layer: Layer, source: Source) -> None: ...
def adapt_without_labels(
    layer: Layer,
    source: Source,
    rows: FeatureMatrix,
    has_classes: bool,
    settings: Fields,
    may_rescale: bool,
    n_threads: int,
) -> Fields | None: ...
def suggest(
    layer: Layer,
    source: Source,
    rows: FeatureMatrix,
    is_labelled: Array,
    count: int,
    has_classes: bool,
    may_rescale: bool,
    current: Predictor | None,
    n_threads: int,
) -> NDArray[np.intp]: ...
def deviations(
    layer: Layer, uncertainty: Fields, rows: FeatureMatrix, n_outputs: int, n_threads: int
) -> FloatArray: ...
def make_predictor(
    layer: Layer, solution: Fields, stored_rows: Fields | None, mixed: bool
) -> Predictor: ...
def scores(predictor: Predictor, rows: FeatureMatrix, n_threads: int) -> FloatArray: ...
def best_outputs(predictor: Predictor, rows: FeatureMatrix, n_threads: int) -> NDArray[np.intp]: ...
def probabilities(
    predictor: Predictor, rows: FeatureMatrix, n_threads: int, is_multi_label: bool
) -> FloatArray: ...
def require_memory(n_bytes: float, purpose: str, remedy: str) -> None: ...
def build_info() -> Fields: ...
def phase_times() -> Fields: ...
def set_parallel_threshold(work: float) -> float: ...
def set_mixed_threshold(work: float) -> float: ...
def set_cache_budget(n_bytes: int) -> int: ...
def set_dot_products(are_allowed: bool) -> bool: ...
def set_system_root(folder: str) -> str: ...
