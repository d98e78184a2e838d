"""TELM-OWA: a source fit, then an aligned fit for each target."""

from typing import Any, ClassVar, Self

from .._model.model import FittedModel
from .._model.options import FitOptions
from .._training.active_learning import select_queries
from .._training.adaptation import validate_and_adapt
from .._training.fit import fit_model
from .._training.layer_config import check_given_arrays, describe_layer
from .._training.options import build_transfer_options
from .._validation.arrays import IndexArray
from .base import StreamingELM
from .hidden_layer import convert_to_spec, copy_hidden
from .prediction_mixins import ClassificationMixin, RegressionMixin
from .state import FittedAttribute


class _BaseTELMOWA(StreamingELM):
    source_alpha: float | str = "auto"
    source_weight: float | str = "auto"
    alignment_weight: float | str = "auto"
    alignment: str = "projection"

    __metadata_request__fit: ClassVar = {"sample_domain": True}

    source_alpha_ = FittedAttribute("hyperparameters.source_alpha")
    source_weight_ = FittedAttribute("hyperparameters.source_weight")
    alignment_weight_ = FittedAttribute("hyperparameters.alignment_weight")

    def _build_fit_options(self) -> FitOptions:
        hidden_description = describe_layer(convert_to_spec(self.hidden))
        return build_transfer_options(self, self._IS_REGRESSION, hidden_description)

    def _get_source_model(self) -> FittedModel:
        model = self._get_model()
        if type(self.hidden) is not int:
            check_given_arrays(convert_to_spec(self.hidden), model.layer.config)
        return model

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        sample_domain: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
    ) -> Self:
        """Fit the source, and adapt to the target if there are target rows.

        Parameters
        ----------
        X : array-like, sparse matrix, memory map or Dask array of shape (N, d)
        y : array-like of shape (N,), or (N, C) for a regressor
            None or NaN denotes an unlabeled target row. So does -1, for a classifier whose
            source has no such class, or if every target row has it. No target row needs a label.
        sample_domain : array-like of shape (N,), optional
            >= 0 for source rows and < 0 for target rows. By default, all are source rows.
        sample_weight : array-like of shape (N,), optional
        groups : array-like of shape (N,), optional
            Each source row's device, person or batch, as labels of any sortable type. A regressor's
            ``source_alpha``, its standard deviations and a classifier's temperature are then
            validated across groups, and a regressor's ``adapt`` learns how much a new group
            differs. By default, the non-negative ids in ``sample_domain``.

        Returns
        -------
        self
        """
        context = self._build_fit_context()
        return self._set_state(fit_model(context, X, y, sample_weight, sample_domain, groups))

    def adapt(
        self, X: Any, y: Any = None, *, X_unlabeled: Any = None, sample_weight: Any = None
    ) -> Self:
        """Return a new model for a target domain, from the source fit alone.

        The result equals ``fit`` on the stacked rows, and stores none of them. This estimator is
        not changed, and any earlier adaptation is ignored.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like of shape (N,), or (N, C) for a regressor, optional
            None or NaN denotes an unlabeled row. With no labels, adaptation is unsupervised, and
            the result is the source model unless drift is detected in X. A sentinel such as -1,
            -999 or "nan" that the source does not have raises ValueError.
        X_unlabeled : array-like or sparse matrix of shape (M, d), optional
            More target rows without labels.
        sample_weight : array-like of shape (N,), optional

        Returns
        -------
        estimator
            Fitted, of the same class, and with its own copy of each mutable parameter.
        """
        source, context = self._get_source_model(), self._build_fit_context()
        model = validate_and_adapt(source, context, X, y, X_unlabeled, sample_weight)
        return self._copy_with_state(model, hidden=copy_hidden(self.hidden, source.layer.config))

    def suggest(self, X: Any, y: Any = None, *, n: int = 1) -> IndexArray:
        """Select the target rows whose labels would be most informative for ``adapt``.

        Like ``adapt``, it starts from the source fit and does not modify the estimator. It is
        deterministic. Isolated outliers and duplicate rows are selected last.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
            The target's rows, labeled or not.
        y : array-like of shape (N,), or (N, C) for a regressor, optional
            The labels so far, with None or NaN for the other rows.
        n : int, default=1
            The number of rows to select.

        Returns
        -------
        ndarray of shape (n,)
            The indices in X of distinct unlabeled rows, the most informative first.
        """
        return select_queries(self._get_source_model(), self._build_fit_context(), X, y, n)


class TELMOWAClassifier(ClassificationMixin, _BaseTELMOWA):
    """A transfer Extreme Learning Machine with output weight alignment, for classification.

    After fitting the source weights β_S, it minimizes, with Y coded −1 and +1,
    ``‖H_T β − Y_T‖² + λ‖H_S A β − Y_S‖² + γ‖(I − A)β‖² + alpha ‖β‖²``.

    By default it averages over alpha, λ and γ, weighted by their posterior given the target labels,
    corrects a drift of the features' offsets and gains, and down-weights outlying labels.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    source_alpha : float or "auto", default="auto"
        The L2 regularization strength of the source fit. "auto" selects it by leave-one-out.
    alpha : float or "auto", default="auto"
        The L2 regularization strength of the target fit.
    source_weight : float or "auto", default="auto"
        λ: the weight of the source loss of the aligned weights Aβ.
    alignment_weight : float or "auto", default="auto"
        γ: the weight of the squared distance between β and Aβ.
    alignment : {"projection", "paper"}, default="projection"
        A is the projector onto the columns of the source's weights β_S, or the paper's β_S β_Sᵀ.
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
    source_alpha_ : float
    alpha_, source_weight_, alignment_weight_ : float
        The values in use, once there are target labels. For the average, the posterior mode.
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
    TELMOWARegressor : The equivalent for regression.
    ELMClassifier : One domain, without transfer.
    adapt : Adapts a pipeline that ends in this estimator.

    References
    ----------
    Zang, Cheng, Wang and Yan, "Transfer Extreme Learning Machine with Output Weight Alignment",
    Computational Intelligence and Neuroscience, 2021.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import TELMOWAClassifier
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = np.where(X[:, 0] > 0, "high", "low")
    >>> source = TELMOWAClassifier(random_state=0).fit(X[:200], y[:200])
    >>> model = source.adapt(X[200:220] + 1, y[200:220])
    >>> bool(model.score(X[220:] + 1, y[220:]) > source.score(X[220:] + 1, y[220:]))
    True
    """

    class_weight: Any = None


class TELMOWARegressor(RegressionMixin, _BaseTELMOWA):
    """A transfer Extreme Learning Machine with output weight alignment, for regression.

    After fitting the source weights β_S, it minimizes
    ``‖H_T β − Y_T‖² + λ‖H_S A β − Y_S‖² + γ‖(I − A)β‖² + alpha ‖β‖²``, with a free intercept.

    By default it averages over alpha, λ and γ, weighted by their posterior given the target labels,
    corrects a drift of the features' offsets and gains, and down-weights outlying labels.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    source_alpha : float or "auto", default="auto"
        The L2 regularization strength of the source fit. "auto" selects it by leave-one-out.
    alpha : float or "auto", default="auto"
        The L2 regularization strength of the target fit.
    source_weight : float or "auto", default="auto"
        λ: the weight of the source loss of the aligned weights Aβ.
    alignment_weight : float or "auto", default="auto"
        γ: the weight of the squared distance between β and Aβ.
    alignment : {"projection", "paper"}, default="projection"
        A is the projector onto the columns of the source's weights β_S, or the paper's β_S β_Sᵀ.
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
    source_alpha_ : float
    alpha_, source_weight_, alignment_weight_ : float
        The values in use, once there are target labels. For the average, the posterior mode.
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
    TELMOWAClassifier : The equivalent for classification.
    ELMRegressor : One domain, without transfer.
    adapt : Adapts a pipeline that ends in this estimator.

    References
    ----------
    Zang, Cheng, Wang and Yan, "Transfer Extreme Learning Machine with Output Weight Alignment",
    Computational Intelligence and Neuroscience, 2021.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import TELMOWARegressor
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = X[:, 0] + np.sin(X[:, 1])
    >>> source = TELMOWARegressor(random_state=0).fit(X[:200], y[:200])
    >>> model = source.adapt(X[200:210] + 1, y[200:210])
    >>> bool(model.score(X[210:] + 1, y[210:]) > 0.9)
    True
    >>> y_predicted, y_std = model.predict(X[210:] + 1, return_std=True)
    """
