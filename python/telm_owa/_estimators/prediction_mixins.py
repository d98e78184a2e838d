"""The prediction methods and fitted attributes of classifiers and of regressors."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from .._model.model import FittedModel, PredictionMethod
from .._model.outputs import ClassificationOutputs, Outputs, RegressionOutputs
from .._validation.arrays import convert_to_array, is_dask_array, is_numeric_ndarray
from .._validation.dataframes import materialize_frame
from .._validation.features import validate_features
from .._validation.labels import check_output_names, encode_labels, get_output_names, validate_y
from .._validation.parameters import is_mixed_precision, validate_n_threads
from .base import BaseELM
from .state import FittedAttribute


def _predict(
    estimator: BaseELM, method: PredictionMethod, X: Any, model: FittedModel | None = None
) -> Any:
    """Validate X and call `FittedModel.predict`, lazily for a Dask array."""
    model = model or estimator._get_model()
    precision, n_threads = estimator.precision, estimator.n_threads
    # Fast paths for the defaults and for NumPy arrays: validation would dominate a one-row call.
    use_mixed_precision = precision == "mixed" or is_mixed_precision(precision)
    n_threads = 0 if n_threads is None else validate_n_threads(n_threads)
    feature_info = model.feature_info
    if not (
        is_numeric_ndarray(X) and X.shape[1] == feature_info.count and feature_info.names is None
    ):
        estimator_name = type(estimator).__name__
        if is_dask_array(X):
            from .._model.dask import predict_dask

            return predict_dask(model, method, X, use_mixed_precision, n_threads, estimator_name)
        X = validate_features(X, feature_info, estimator_name)[0].to_native()
    return model.predict(method, X, use_mixed_precision, n_threads)


def _build_metric_arguments(estimator: Any, X: Any, y: Any, sample_weight: Any) -> tuple[Any, ...]:
    """Return y, its predictions and the weights as arrays, read as `fit` reads them."""
    y_predicted, outputs = np.asarray(estimator.predict(X)), estimator._get_model().outputs
    y = materialize_frame(y)
    if not isinstance(outputs, ClassificationOutputs):
        check_output_names(outputs.names, get_output_names(y))
    if sample_weight is not None:
        sample_weight = convert_to_array("sample_weight", sample_weight)
    return validate_y(y, len(y_predicted)), y_predicted, sample_weight


class ClassificationMixin(ClassifierMixin):  # type: ignore[misc]
    _IS_REGRESSION = False

    classes_ = FittedAttribute("outputs.classes")
    temperature_ = FittedAttribute("output_layer.temperature")

    @staticmethod
    def _get_outputs_class(y_shape: tuple[int, ...]) -> type[Outputs]:
        return ClassificationOutputs

    def decision_function(self, X: Any) -> Any:
        """Compute the scores, which are near +1 for a row's class and near -1 for the others.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (N, d)

        Returns
        -------
        ndarray of shape (N, C)
            For two classes, of shape (N,): the score of ``classes_[1]``. Lazy for a Dask array.
        """
        return _predict(self, "decision_function", X)

    def predict(self, X: Any) -> Any:
        """Predict the class with the highest score.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (N, d)

        Returns
        -------
        ndarray of shape (N,)
            For multi-label y, of shape (N, C). Lazy for a Dask array.
        """
        return _predict(self, "predict", X)

    def predict_proba(self, X: Any) -> Any:
        """Estimate class probabilities, as the softmax of the scores at ``temperature_``.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (N, d)

        Returns
        -------
        ndarray of shape (N, C)
            Lazy for a Dask array.
        """
        return _predict(self, "predict_proba", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the accuracy of ``predict``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like of shape (N,), or (N, C) for multi-label y
        sample_weight : array-like of shape (N,), optional

        Returns
        -------
        float
        """
        from sklearn.metrics import accuracy_score  # slow to import

        y, y_predicted, sample_weight = _build_metric_arguments(self, X, y, sample_weight)
        # scikit-learn's metrics accept object arrays only of strings, and reject StringDType.
        if y.dtype.kind in "OT" and y.size == len(y):
            classes, class_indices = encode_labels(y.ravel().astype(object))
            y = classes[class_indices]
        if y_predicted.dtype.kind == "T":
            y_predicted = y_predicted.astype(object)
        elif y_predicted.dtype.kind == "O" and not isinstance(y_predicted[0], str):
            y, y_predicted = np.split(encode_labels(np.append(y, y_predicted))[1], 2)
        return float(accuracy_score(y, y_predicted, sample_weight=sample_weight))


class RegressionMixin(RegressorMixin):  # type: ignore[misc]
    _IS_REGRESSION = True

    n_outputs_ = FittedAttribute("outputs.count")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    @staticmethod
    def _get_outputs_class(y_shape: tuple[int, ...]) -> type[Outputs]:
        return RegressionOutputs

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predict the outputs.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (N, d)
        return_std : bool, default=False
            Also return the standard deviation of each prediction's error. It grows for
            out-of-distribution rows.

        Returns
        -------
        y : ndarray of shape (N,) or (N, C), as y was
            Lazy for a Dask array.
        std : ndarray of the same shape and units
            Only with ``return_std``.
        """
        if not return_std:
            return _predict(self, "predict", X)
        model = self._get_model()  # read once, since another thread may replace it
        return _predict(self, "predict", X, model), _predict(self, "predict_std", X, model)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the R² of ``predict``, averaged over the outputs.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like of shape (N,) or (N, C)
        sample_weight : array-like of shape (N,), optional

        Returns
        -------
        float
        """
        from sklearn.metrics import r2_score  # slow to import

        y, y_predicted, sample_weight = _build_metric_arguments(self, X, y, sample_weight)
        return float(r2_score(y, y_predicted, sample_weight=sample_weight))
