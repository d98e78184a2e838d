"""`fit` on stacked rows: a source fit, followed by an adaptation if there are target rows."""

from dataclasses import replace
from typing import Any

from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs
from .._validation.arrays import is_dask_array
from .._validation.dataset import validate_dataset
from .._validation.domains import attach_groups, split_dataset
from .._validation.groups import encode_groups
from .._validation.weights import check_class_weight_keys
from .adaptation import adapt_model
from .encoding import fit_outputs
from .options import FitContext
from .source import fit_source


def fit_model(
    context: FitContext, X: Any, y: Any, sample_weight: Any, sample_domain: Any, groups: Any
) -> FittedModel:
    n_threads, domains = context.n_threads, None
    if is_dask_array(X):
        from .dask import fit_dask_source

        model, dataset, domains = fit_dask_source(
            context, X, y, sample_weight, sample_domain, groups
        )
    else:
        dataset, feature_info = validate_dataset(X, y, sample_weight, None, context.estimator_name)
        dataset = attach_groups(dataset, groups, sample_domain)
        outputs_class = context.get_outputs_class(dataset.y.shape)
        if sample_domain is not None:
            dataset, domains = split_dataset(
                dataset, sample_domain, outputs_class.is_classification
            )
        source = dataset.select_rows(domains.source) if domains else dataset
        outputs, encoded = fit_outputs(outputs_class, source, context.class_weight)
        if (group_indices := encode_groups(source.groups)) is not None:
            encoded = replace(encoded, groups=group_indices)
        encoded = encoded.drop_zero_weight_rows(n_threads, "source")
        hidden = context.resolve_layer(feature_info)
        model = fit_source(
            feature_info, outputs, encoded, hidden, context.options, n_threads, context.verbose
        )
    if domains and len(domains.labeled_target) + len(domains.unlabeled_target):
        unlabeled = dataset.select_unlabeled_features(domains.unlabeled_target, n_threads)
        model = adapt_model(model, dataset.select_rows(domains.labeled_target), unlabeled, context)
    # Checked last, since class_weight may name a class that only the target domain has.
    if isinstance(model.outputs, ClassificationOutputs):
        check_class_weight_keys(context.class_weight, model.outputs.classes)
    return model
