"""The parameters and fitted attributes that all ELM estimators share, and `partial_fit`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from .._model.layer import FittedTransformer, HiddenLayerConfig, Layer
from .._model.model import FittedModel
from .._model.options import FitOptions
from .._model.outputs import Outputs
from .._model.stream import Stream
from .._training.layer_config import resolve_layer_config
from .._training.options import FitContext, build_ridge_options
from .._training.streaming import add_chunk, solve_stream
from .._validation.features import FeatureInfo
from .._validation.parameters import check_bool, validate_n_threads
from .._validation.record import replace_nested_field
from .hidden_layer import HiddenLayer, convert_to_spec, make_layer_view
from .state import FittedAttribute, StatefulEstimator


class BaseELM(StatefulEstimator):
    hidden: Any = 2048
    _: KW_ONLY
    alpha: float | str = "auto"
    fit_intercept: bool = True
    form: str = "auto"
    precision: str = "mixed"
    n_threads: int | None = None
    random_state: Any = None
    verbose: bool = False

    _RIDGE_ALPHA_NAME: ClassVar[str] = "alpha"  # the parameter of the first ridge fit
    _IS_REGRESSION: ClassVar[bool]

    output_weights_ = FittedAttribute("output_layer.output_weights")
    intercept_ = FittedAttribute("output_layer.intercept")
    form_ = FittedAttribute("form")
    alpha_ = FittedAttribute("hyperparameters.alpha")

    @property
    def hidden_(self) -> HiddenLayer:
        model = self._get_model()
        state = FittedTransformer(model.feature_info, model.layer)
        return make_layer_view(state, self._apply_layer_change)

    @hidden_.setter
    def hidden_(self, layer: HiddenLayer) -> None:
        self._replace_state_field(["layer"], layer._get_state_with_field("layer").layer)

    def _apply_layer_change(self, old_layer: Layer, new_layer: Layer) -> None:
        """Propagate an assignment to an attribute of `hidden_`, unless that view is stale."""
        with self._get_write_lock():
            if self._get_model().layer is old_layer:
                self._replace_state_field(["layer"], new_layer)

    @staticmethod
    def _get_outputs_class(y_shape: tuple[int, ...]) -> type[Outputs]:
        raise NotImplementedError

    def _build_fit_options(self) -> FitOptions:
        return build_ridge_options(self, self._RIDGE_ALPHA_NAME, self._IS_REGRESSION)

    def _resolve_layer(
        self, feature_info: FeatureInfo, seed: int | None = None
    ) -> HiddenLayerConfig | Layer:
        n_threads = validate_n_threads(self.n_threads)
        hidden = convert_to_spec(self.hidden, require_frozen_state=True)
        return resolve_layer_config(hidden, feature_info, self.random_state, n_threads, seed)

    def _build_fit_context(self) -> FitContext:
        if not isinstance(self.verbose, (int, np.bool_)):
            check_bool("verbose", self.verbose)
        class_weight = vars(self).get("class_weight")  # regressors have none
        if not (
            class_weight is None
            or isinstance(class_weight, Mapping)
            or str(class_weight) == "balanced"
        ):
            raise ValueError(
                f"class_weight must be None, 'balanced' or a dict, got {class_weight!r}"
            )
        return FitContext(
            self._build_fit_options(),
            self._resolve_layer,
            self._get_outputs_class,
            class_weight,
            validate_n_threads(self.n_threads),
            self.verbose,
            type(self).__name__,
        )

    def _get_model(self) -> FittedModel:
        """Return the fitted model. A stream is solved first."""
        state = self._state
        if type(state) is FittedModel:
            return state
        return solve_stream(state or self._get_state(), validate_n_threads(self.n_threads))

    def _get_state_with_field(self, name: str) -> Any:
        state = self._get_state()
        return state if hasattr(state, name) else self._get_model()

    def _replace_state_field(self, path: list[str], value: Any) -> None:
        with self._get_write_lock():
            model, state = replace_nested_field(self._get_model(), path, value), self._state
            if isinstance(state, Stream):  # the next chunk discards `model`, but not these two
                self._state = replace(
                    state.latest,
                    feature_info=model.feature_info,
                    outputs=model.outputs,
                    model=model,
                )
            else:
                self._state = model


def _check_partial_fit_available(estimator: BaseELM) -> bool:
    if isinstance(estimator._state, FittedModel):
        raise AttributeError(
            "partial_fit is unavailable after fit or adapt, which discard the sufficient "
            "statistics; call it on clone(estimator)"
        )
    return True


class StreamingELM(BaseELM):
    """An estimator whose source fit needs only sufficient statistics, and so can be streamed."""

    # Groups that are passed for a splitter reach `fit` only after set_fit_request(groups=True).
    __metadata_request__fit: ClassVar = {"groups": False}

    @available_if(_check_partial_fit_available)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, *, sample_weight: Any = None
    ) -> Self:
        """Add source rows to a new or streamed model.

        The model is solved when it is next used, with the parameters of this call. A call that
        raises leaves the model unchanged. It is thread-safe, also alongside prediction.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like of shape (N,) or (N, C)
        classes : array-like, optional
            All the classes that will occur. A classifier needs them on the first call.
        sample_weight : array-like of shape (N,), optional

        Returns
        -------
        self
        """
        with self._get_write_lock():
            _check_partial_fit_available(self)  # another thread may have called fit
            context = self._build_fit_context()
            self._state = add_chunk(self._state, context, X, y, classes, sample_weight)
        return self
