"""From an estimator's constructor parameters to the arguments of the fitting functions."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .._model.layer import HiddenLayerConfig, Layer
from .._model.options import FitOptions
from .._model.outputs import Outputs
from .._validation.parameters import (
    check_bool,
    check_option,
    is_mixed_precision,
    validate_float_or_auto,
)


class FitContext(NamedTuple):
    """The options of a fit, and what else it needs from the estimator."""

    options: FitOptions
    resolve_layer: Callable[..., HiddenLayerConfig | Layer]  # (feature_info, seed=None)
    get_outputs_class: Callable[[tuple[int, ...]], type[Outputs]]  # (y.shape)
    class_weight: Any
    n_threads: int
    verbose: bool
    estimator_name: str  # for error messages


def build_ridge_options(
    parameters: Any, alpha_name: str, is_regression: bool, *transfer_fields: Any
) -> FitOptions:
    """Validate the attributes of `parameters`. `alpha_name` is that of the first ridge fit."""
    check_bool("fit_intercept", parameters.fit_intercept)
    check_option("form", parameters.form, ("auto", "primal", "dual"))
    return FitOptions(
        validate_float_or_auto(alpha_name, getattr(parameters, alpha_name)),
        bool(parameters.fit_intercept),
        parameters.form,
        is_mixed_precision(parameters.precision),
        is_regression,
        *transfer_fields,
    )


def build_transfer_options(
    parameters: Any, is_regression: bool, hidden_description: str
) -> FitOptions:
    """Validate the attributes of `parameters` as those of TELM-OWA."""
    check_option("alignment", parameters.alignment, ("projection", "paper"))
    return build_ridge_options(
        parameters,
        "source_alpha",
        is_regression,
        parameters.alignment,
        hidden_description,
        validate_float_or_auto("alpha", parameters.alpha),
        validate_float_or_auto("source_weight", parameters.source_weight),
        validate_float_or_auto("alignment_weight", parameters.alignment_weight),
    )
