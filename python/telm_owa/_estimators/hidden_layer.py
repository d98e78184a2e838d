"""The random hidden layer."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, Self, cast

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.frozen import FrozenEstimator

from .._model.layer import FittedTransformer, HiddenLayerConfig, Layer
from .._native import core
from .._training.layer import fit_layer
from .._training.layer_config import HiddenLayerSpec, describe_value, validate_layer_spec
from .._validation.arrays import FloatArray, convert_to_array
from .._validation.dataset import EncodedDataset
from .._validation.features import FeatureMatrix, validate_features
from .._validation.labels import (
    encode_labels,
    find_missing_entries,
    restore_integer_dtype,
    validate_regression_y,
    validate_y,
)
from .state import FittedAttribute, StatefulEstimator

_MAX_INFERRED_CLASSES = 64  # a numeric y with more distinct values is treated as regression


class HiddenLayer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StatefulEstimator):  # type: ignore[misc]
    """A fixed random layer: ``activation(scaled(X) @ W + b)``.

    Pass it as an estimator's ``hidden``, or use it as a transformer.

    Parameters
    ----------
    n_hidden : int, default=2048
        The number of nodes. An array of weights overrides it.
    activation : {"sigmoid", "tanh", "relu"}, default="sigmoid"
    weights : {"orthogonal", "normal", "uniform"} or array of shape (d, L), default="orthogonal"
        "orthogonal" applies random signs and Walsh-Hadamard transforms, in O(L log d) per row.
        It and "normal" have b ~ N(0, 1). "uniform" is the classic W ~ U(-1, 1), b ~ U(0, 1). An
        array is used as given, and needs ``bias``.
    bias : array of shape (L,), optional
    gain : float, optional
        Multiplies drawn weights. The default is 1 for "uniform" and otherwise 2. With up to
        four features, ``scaling="auto"`` may raise the default of "orthogonal", and the bias with
        it, if that lowers the leave-one-out error.
    scaling : {"auto", "hellinger", "center", "standard", "l2", None}, default="auto"
        "center" subtracts the mean row and scales rows to a mean squared length of 1. "hellinger"
        first takes signed square roots and makes rows unit length. "standard" first divides each
        column by its standard deviation, with a floor for almost constant columns. "l2" makes
        rows unit length and nothing else. "auto" selects one of the first three by leave-one-out
        and, with the default weights, gain and bias, makes some of the nodes linear.
    random_state : int, RandomState or Generator, optional

    Attributes
    ----------
    n_hidden_ : int
    scaling_ : str or None
        The scaling in use.
    center_, scale_ : ndarray of shape (d,)
        A normalized row x becomes ``(x - center_) * scale_``.
    weights_ : ndarray of shape (d, L), or None for orthogonal weights
    signs_, input_signs_, gain_
        The parameters of orthogonal weights; otherwise None.
    bias_ : ndarray of shape (L,)
    n_linear_ : int
    linear_gain_ : float
        The last ``n_linear_`` nodes have no activation: they are ``linear_gain_`` times
        ``scaled(X) @ W``.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    See Also
    --------
    ELMClassifier : A ridge fit on this layer.
    kernels.hidden_output : The same product for NumPy arrays.

    References
    ----------
    Yu et al., "Orthogonal Random Features", NIPS, 2016.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import HiddenLayer
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> layer = HiddenLayer(64, activation="tanh", scaling="standard", random_state=0).fit(X)
    >>> layer.transform(X).shape
    (300, 64)
    """

    n_hidden: int = 2048
    _: KW_ONLY
    activation: str = "sigmoid"
    weights: Any = "orthogonal"
    bias: Any = None
    gain: float | None = None
    scaling: str | None = "auto"
    random_state: Any = None

    _on_change = cast(Any, None)  # set on a model's `hidden_`: callback(old_layer, new_layer)

    n_hidden_ = _n_features_out = FittedAttribute("layer.n_hidden")
    scaling_ = FittedAttribute("layer.scaling", allow_none=True)
    center_ = FittedAttribute("layer.center")
    scale_ = FittedAttribute("layer.scale")
    weights_ = FittedAttribute("layer.input_weights", allow_none=True)
    signs_ = FittedAttribute("layer.signs", allow_none=True)
    input_signs_ = FittedAttribute("layer.input_signs", allow_none=True)
    gain_ = FittedAttribute("layer.gain", allow_none=True)
    n_linear_ = FittedAttribute("layer.n_linear")
    linear_gain_ = FittedAttribute("layer.linear_gain")
    bias_ = FittedAttribute("layer.bias")

    def __getstate__(self) -> dict[str, Any]:
        """Detach a copy of a model's `hidden_` from that model."""
        return {key: value for key, value in super().__getstate__().items() if key != "_on_change"}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the weights and fit the scaling.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like, optional
            Lets ``scaling="auto"`` compare scalings. Without it, 64 or more columns that mostly
            have one sign get "hellinger", and any other X gets "standard".

        Returns
        -------
        self
        """
        features, feature_info = validate_features(X, None, type(self).__name__)
        core.check_finite(features.to_native(), 0)
        spec = convert_to_spec(self)
        config = validate_layer_spec(spec, feature_info.count, self.random_state, n_threads=0)
        if y is not None and config.has_auto_scaling:
            dataset = _encode_with_inferred_task(features, y)
        else:
            dataset = EncodedDataset(features, None, 1)
        layer = fit_layer(config, dataset, n_threads=0)
        return self._set_state(FittedTransformer(feature_info, layer))

    def transform(self, X: Any) -> FloatArray:
        """Compute the hidden outputs, in float64.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)

        Returns
        -------
        ndarray of shape (N, L)
        """
        layer, features = self._build_native_arguments(X)
        return layer.transform(features)

    def scale_input(self, X: Any) -> FloatArray:
        """Apply the input scaling alone.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)

        Returns
        -------
        ndarray of shape (N, d)
            Dense, also for sparse input.
        """
        layer, features = self._build_native_arguments(X)
        return layer.scale_features(features)

    def _build_native_arguments(self, X: Any) -> tuple["core.Layer", "core.FeatureMatrix"]:
        state = self._get_state()
        features = validate_features(X, state.feature_info, type(self).__name__)[0]
        return state.layer.native, features.to_native()

    def _replace_state_field(self, path: list[str], value: Any) -> None:
        old_layer = self._get_state().layer
        super()._replace_state_field(path, value)
        if self._on_change:
            self._on_change(old_layer, self._get_state().layer)


def make_layer_view(
    state: FittedTransformer, on_change: Callable[[Layer, Layer], None]
) -> HiddenLayer:
    """Build a model's `hidden_`. Assigning one of its fitted attributes calls `on_change`."""
    config = state.layer.config
    has_given_weights = config.weight_distribution == "given"
    view = HiddenLayer(
        config.n_hidden,
        activation=config.activation,
        weights=config.input_weights if has_given_weights else config.weight_distribution,
        bias=config.bias,
        gain=config.gain,
        scaling=config.scaling,
        random_state=config.seed,
    )
    view._state, view._on_change = state, on_change
    return view


def convert_to_spec(hidden: Any, require_frozen_state: bool = False) -> Any:
    """Convert a HiddenLayer, frozen or not, to a HiddenLayerSpec. Other values pass through.

    With `require_frozen_state`, a frozen layer that is not fitted raises NotFittedError.
    """
    if type(hidden) is int:
        return hidden
    is_frozen = isinstance(hidden, FrozenEstimator)
    layer = hidden.estimator if is_frozen else hidden
    if not isinstance(layer, HiddenLayer):
        return hidden
    return HiddenLayerSpec(
        layer.n_hidden,
        layer.activation,
        layer.weights,
        layer.bias,
        layer.gain,
        layer.scaling,
        layer.random_state,
        layer._get_state() if is_frozen and require_frozen_state else layer._state,
        is_frozen,
    )


def copy_hidden(hidden: Any, fitted: HiddenLayerConfig) -> Any:
    """Copy the parameter `hidden`, whose given arrays equal those of `fitted`."""
    if isinstance(hidden, FrozenEstimator):
        return FrozenEstimator(copy_hidden(hidden.estimator, fitted))
    if not isinstance(hidden, HiddenLayer):
        return hidden
    return hidden._copy_with_state(
        hidden._state,
        weights=_copy_given_array(hidden.weights, fitted.input_weights),
        bias=_copy_given_array(hidden.bias, fitted.bias),
    )


def _copy_given_array(value: Any, fitted: FloatArray | None) -> Any:
    """Prefer the fit's own copy, read-only, so that many adapted models need only one."""
    if value is None or isinstance(value, str):
        return value
    if fitted is None or describe_value(value) != describe_value(fitted):  # as for integers
        return convert_to_array("hidden", value).copy()
    fitted.setflags(write=False)
    return fitted


def _encode_with_inferred_task(features: FeatureMatrix, y: Any) -> EncodedDataset:
    """Encode the labeled rows. A transformer must infer from y whether it holds class labels."""
    y = validate_y(y, len(features))
    (labeled_indices,) = np.nonzero(~find_missing_entries(y).reshape(len(y), -1).any(axis=1))
    if len(labeled_indices) == 0:
        return EncodedDataset(features, None, 1)
    features, y = features.select_rows(labeled_indices), y[labeled_indices]
    if y.dtype.kind == "O" and not isinstance(y.flat[0], str):
        y = np.array(y.tolist())
    is_numeric = y.dtype.kind in "fiu"
    if y.size == len(y) and not (is_numeric and len(np.unique(y)) > _MAX_INFERRED_CLASSES):
        labels = restore_integer_dtype(y.ravel())
        if labels.dtype.kind != "f":
            classes, class_indices = encode_labels(labels)
            return EncodedDataset(features, class_indices, len(classes))
    y = validate_regression_y(y)
    return EncodedDataset(features, y, y.shape[1])
