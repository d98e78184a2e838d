"""Selection of the target rows to label next."""

from typing import Any

import numpy as np

from .._model.model import FittedModel
from .._native import core
from .._validation.arrays import IndexArray
from .._validation.dataset import validate_target_domain
from .._validation.parameters import validate_positive_int
from .adaptation import adapt_model, check_source_options, encode_labeled_rows
from .options import FitContext


def select_queries(
    model: FittedModel, context: FitContext, X: Any, y: Any, query_count: Any
) -> IndexArray:
    """Return the indices of `query_count` unlabeled rows of X, the most informative first."""
    model, query_count = model.unadapted, validate_positive_int("n", query_count)
    dataset, is_labeled = validate_target_domain(
        X, y, None, model.feature_info, context.estimator_name
    )
    if query_count > (unlabeled_count := len(is_labeled) - is_labeled.sum()):
        raise ValueError(f"n={query_count} exceeds the {unlabeled_count} rows that are unlabeled")
    is_classification, predictor = model.outputs.is_classification, None
    if is_labeled.any():
        labeled = dataset.select_rows(np.flatnonzero(is_labeled))
        if is_classification:
            adapted = adapt_model(model, labeled, None, context)
            predictor = core.Predictor(adapted.layer.native, adapted.output_layer, False)
        else:  # the selection does not depend on the values of y, which are only checked
            check_source_options(model, context.options)
            encode_labeled_rows(model, labeled, context)
    allow_rescaling = not model.layer.is_frozen
    return core.select_queries(
        model.native_source,
        dataset.features.to_native(),
        is_labeled,
        query_count,
        is_classification,
        allow_rescaling,
        predictor,
        context.n_threads,
    )
