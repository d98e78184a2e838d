"""The three types of y, each with its conversion from scores to predictions."""

from typing import Any, ClassVar

from numpy.typing import NDArray

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.labels import LabelArray
from .._validation.record import Record
from .neighbor_blending import NeighborBlendingPredictor

type Predictor = core.Predictor | NeighborBlendingPredictor

# Multi-label models are not calibrated. Each label is a binary problem with the probability
# sigmoid(2 * score / T), and this T is a typical calibrated temperature for two classes.
MULTILABEL_TEMPERATURE = 0.42


class ClassificationOutputs(Record):
    """One class for each row."""

    classes: LabelArray

    is_classification: ClassVar = True
    fixed_temperature: ClassVar = None  # calibrated by the fit

    @property
    def count(self) -> int:
        return len(self.classes)

    def predict(self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int) -> LabelArray:
        return self.classes[predictor.predict_argmax(X, n_threads)]

    def decision_function(
        self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int
    ) -> FloatArray:
        scores = predictor.predict_scores(X, n_threads)
        return scores[:, 1].copy() if self.count == 2 else scores

    def predict_proba(
        self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int
    ) -> FloatArray:
        return predictor.predict_probabilities(X, n_threads, False)


class MultilabelOutputs(Record):
    """A binary indicator for each row and label."""

    classes: LabelArray
    dtype: str  # of the predicted indicator matrix
    names: NDArray[Any] | None = None  # y's column names

    is_classification: ClassVar = True
    fixed_temperature: ClassVar = MULTILABEL_TEMPERATURE

    @property
    def count(self) -> int:
        return len(self.classes)

    def predict(self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int) -> LabelArray:
        return (predictor.predict_scores(X, n_threads) > 0).astype(self.dtype)

    def decision_function(
        self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int
    ) -> FloatArray:
        return predictor.predict_scores(X, n_threads)

    def predict_proba(
        self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int
    ) -> FloatArray:
        return predictor.predict_probabilities(X, n_threads, True)


class RegressionOutputs(Record):
    """One or more real numbers for each row."""

    count: int
    is_1d: bool  # whether y had shape (N,)
    names: NDArray[Any] | None = None  # y's column names, if there are several
    # A row (value, frequency) for each conventional sentinel code, such as -1, in the source's y.
    code_frequencies: FloatArray | None = None  # None after loading format 1 or 2

    is_classification: ClassVar = False
    fixed_temperature: ClassVar = 1.0  # unused in regression

    def predict(self, predictor: Predictor, X: "core.FeatureMatrix", n_threads: int) -> FloatArray:
        scores = predictor.predict_scores(X, n_threads)
        return scores[:, 0] if self.is_1d else scores


type Outputs = ClassificationOutputs | MultilabelOutputs | RegressionOutputs
