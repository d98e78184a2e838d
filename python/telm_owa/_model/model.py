"""The complete state of a fitted estimator, and prediction from it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.features import FeatureInfo
from .._validation.record import Record
from .layer import Layer
from .neighbor_blending import NeighborBlendingPredictor, StoredNeighbors
from .options import FitOptions
from .output_layer import OutputLayer
from .outputs import Outputs, Predictor, RegressionOutputs
from .statistics import FeatureStatistics, SourceStatistics

type PredictionMethod = Literal["predict", "decision_function", "predict_proba", "predict_std"]


class SelectedHyperparameters(Record):
    """The values in use, with "auto" resolved. None where a parameter does not apply."""

    source_alpha: float | None = None
    alpha: float | None = None
    source_weight: float | None = None
    alignment_weight: float | None = None
    unlabeled_weight: float | None = None
    graph_weight: float | None = None

    @classmethod
    def from_native(
        cls, source_alpha: float | None, native: "core.TransferParameters | None"
    ) -> Self:
        """`native` is None after an adaptation without labels."""
        if native is None:
            return cls(source_alpha)
        return cls(source_alpha, native.alpha, native.source_weight, native.alignment_weight)


class SourceModel(Record):
    """Everything that `adapt` needs from the source fit."""

    options: FitOptions
    statistics: SourceStatistics
    feature_statistics: FeatureStatistics | None
    model: "FittedModel | None" = None  # in an adapted model: the unadapted one


class FittedModel(Record):
    feature_info: FeatureInfo
    outputs: Outputs
    layer: Layer
    output_layer: OutputLayer
    form: str
    hyperparameters: SelectedHyperparameters
    source: SourceModel | None = None  # TELM-OWA only
    stored_neighbors: StoredNeighbors | None = None

    @property
    def unadapted(self) -> "FittedModel":
        return self._source_model or self  # caching `self` would make a reference cycle

    @cached_property
    def _source_model(self) -> "FittedModel | None":
        if self.source is None or self.source.model is None:
            return None
        source = replace(self.source, model=None)
        return replace(self.source.model, feature_info=self.feature_info, source=source)

    @cached_property
    def source_for_adapted(self) -> SourceModel:
        """The `source` field of every model that is adapted from this one."""
        assert self.source
        model = FittedModel(
            self.feature_info,
            self.outputs,
            self.layer,
            self.output_layer,
            self.form,
            self.hyperparameters,
            None,
            self.stored_neighbors,
        )
        source = self.source
        return SourceModel(source.options, source.statistics, source.feature_statistics, model)

    @cached_property
    def native_source(self) -> "core.Source":
        assert self.source
        return core.Source(
            self.layer.native,
            self.source.statistics,
            self.source.feature_statistics,
            self.output_layer.uncertainty,
            self.output_layer.temperature,
        )

    def predict(
        self,
        method: PredictionMethod,
        X: "core.FeatureMatrix",
        use_mixed_precision: bool,
        n_threads: int,
    ) -> Any:
        if method == "predict_std":
            return self._predict_std(X, n_threads)
        return getattr(self.outputs, method)(self.get_predictor(use_mixed_precision), X, n_threads)

    def _predict_std(self, X: "core.FeatureMatrix", n_threads: int) -> FloatArray:
        uncertainty, outputs = self.output_layer.uncertainty, self.outputs
        if uncertainty is None:
            raise ValueError(
                "return_std=True requires uncertainty statistics, which format 1 does not store; "
                "fit the source again"
            )
        std = core.predict_std(self.layer.native, uncertainty, X, outputs.count, n_threads)
        return std[:, 0] if isinstance(outputs, RegressionOutputs) and outputs.is_1d else std

    def get_predictor(self, use_mixed_precision: bool) -> Predictor:
        return self._mixed_predictor if use_mixed_precision else self._double_predictor

    @cached_property
    def _mixed_predictor(self) -> Predictor:
        return self._make_predictor(use_mixed_precision=True)

    @cached_property
    def _double_predictor(self) -> Predictor:
        return self._make_predictor(use_mixed_precision=False)

    def _make_predictor(self, use_mixed_precision: bool) -> Predictor:
        outputs, intercept = self.outputs, self.output_layer.intercept
        shape = (
            (outputs.count,) if isinstance(outputs, RegressionOutputs) else outputs.classes.shape
        )
        if not shape == intercept.shape == (outputs.count,):
            raise ValueError(
                f"the model is inconsistent: intercept_ has shape {intercept.shape}, and classes_ "
                f"or n_outputs_ implies {shape}; both must be the same 1-D shape"
            )
        if self.stored_neighbors:
            return NeighborBlendingPredictor(self.layer, self.output_layer, self.stored_neighbors)
        return core.Predictor(self.layer.native, self.output_layer, use_mixed_precision)
