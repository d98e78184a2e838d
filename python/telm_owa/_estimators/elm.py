"""Single-domain Extreme Learning Machines: one ridge fit on a random hidden layer."""

from typing import Any, Self

from .._model.outputs import ClassificationOutputs, MultilabelOutputs, Outputs
from .._training.fit import fit_model
from .base import StreamingELM
from .prediction_mixins import ClassificationMixin, RegressionMixin


class _SingleDomainELM(StreamingELM):
    def fit(self, X: Any, y: Any, *, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the output weights.

        Parameters
        ----------
        X : array-like, sparse matrix, memory map or Dask array of shape (N, d)
        y : array-like of shape (N,) or (N, C)
        sample_weight : array-like of shape (N,), optional
        groups : array-like of shape (N,), optional
            Each row's device, person or batch, as labels of any sortable type. A regressor's
            ``alpha``, its standard deviations and a classifier's temperature are then validated
            across groups, and so apply to a new one.

        Returns
        -------
        self
        """
        return self._set_state(
            fit_model(self._build_fit_context(), X, y, sample_weight, None, groups)
        )


class ELMClassifier(ClassificationMixin, _SingleDomainELM):
    """An Extreme Learning Machine for multiclass or multi-label classification.

    Minimizes ``‖Hβ − Y‖² + alpha ‖β‖²``, with Y coded −1 and +1. A 2-D ``y`` of zeros and ones is
    multi-label.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    alpha : float or "auto", default="auto"
        The L2 regularization strength. "auto" selects it by leave-one-out.
    fit_intercept : bool, default=True
        False gives exactly the paper's uncentered model.
    form : {"auto", "primal", "dual"}, default="auto"
        Solve an L×L system ("primal") or an N×N one ("dual"). "auto" takes the smaller.
    precision : {"mixed", "double"}, default="mixed"
        "mixed" gives scores within 1e-4 of "double", relative to the largest score.
    n_threads : int, optional
        The default honors ``OMP_NUM_THREADS``, threadpoolctl, affinity and container quotas.
    random_state : int, RandomState or Generator, optional
        Seeds the hidden layer, unless that has a seed of its own.
    verbose : bool, default=False
        Show a progress bar while fitting.
    class_weight : dict or "balanced", optional
        Multiplies each row's weight by that of its class.

    Attributes
    ----------
    alpha_ : float
    classes_ : ndarray of shape (C,)
    temperature_ : float
        Probabilities are the softmax of the scores divided by this.
    hidden_ : HiddenLayer
    output_weights_ : ndarray of shape (L, C)
    intercept_ : ndarray of shape (C,)
        Scores are ``hidden_.transform(X) @ output_weights_ + intercept_``.
    form_ : {"primal", "dual"}
        The form of the source fit.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    See Also
    --------
    ELMRegressor : The equivalent for regression.
    TELMOWAClassifier : Transfer from a source that is fitted once.

    References
    ----------
    Huang, Zhu and Siew, "Extreme learning machine: theory and applications", Neurocomputing, 2006.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import ELMClassifier
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = X[:, 0] * X[:, 1] > 0
    >>> model = ELMClassifier(random_state=0).fit(X[:200], y[:200])
    >>> bool(model.score(X[200:], y[200:]) > 0.8)
    True
    """

    class_weight: Any = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @staticmethod
    def _get_outputs_class(y_shape: tuple[int, ...]) -> type[Outputs]:
        return MultilabelOutputs if len(y_shape) == 2 and y_shape[1] > 1 else ClassificationOutputs


class ELMRegressor(RegressionMixin, _SingleDomainELM):
    """An Extreme Learning Machine for single-output or multi-output regression.

    Minimizes ``‖Hβ − Y‖² + alpha ‖β‖²``.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    alpha : float or "auto", default="auto"
        The L2 regularization strength. "auto" selects it by leave-one-out.
    fit_intercept : bool, default=True
        False gives exactly the paper's uncentered model.
    form : {"auto", "primal", "dual"}, default="auto"
        Solve an L×L system ("primal") or an N×N one ("dual"). "auto" takes the smaller.
    precision : {"mixed", "double"}, default="mixed"
        "mixed" gives scores within 1e-4 of "double", relative to the largest score.
    n_threads : int, optional
        The default honors ``OMP_NUM_THREADS``, threadpoolctl, affinity and container quotas.
    random_state : int, RandomState or Generator, optional
        Seeds the hidden layer, unless that has a seed of its own.
    verbose : bool, default=False
        Show a progress bar while fitting.

    Attributes
    ----------
    alpha_ : float
    n_outputs_ : int
    hidden_ : HiddenLayer
    output_weights_ : ndarray of shape (L, C)
    intercept_ : ndarray of shape (C,)
        Scores are ``hidden_.transform(X) @ output_weights_ + intercept_``.
    form_ : {"primal", "dual"}
        The form of the source fit.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    See Also
    --------
    ELMClassifier : The equivalent for classification.
    TELMOWARegressor : Transfer from a source that is fitted once.

    References
    ----------
    Huang, Zhu and Siew, "Extreme learning machine: theory and applications", Neurocomputing, 2006.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import ELMRegressor
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = X[:, 0] + np.sin(X[:, 1])
    >>> model = ELMRegressor(random_state=0).fit(X[:200], y[:200])
    >>> bool(model.score(X[200:], y[200:]) > 0.9)
    True
    """
