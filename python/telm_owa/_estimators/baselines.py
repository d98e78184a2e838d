"""The baseline estimators of the paper's comparison: DAELM-S, DAELM-T and SS-ELM."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from .._model.model import FittedModel
from .._training.baselines import build_problem, fit_daelm_s, fit_daelm_t, fit_ss_elm
from .._validation.parameters import validate_float_or_auto
from .base import BaseELM
from .prediction_mixins import ClassificationMixin
from .state import FittedAttribute


class _TwoDomainClassifier(ClassificationMixin, BaseELM):
    class_weight: Any = None

    _FIT_FUNCTION: ClassVar[Callable[..., FittedModel]]
    _HYPERPARAMETER_NAMES: ClassVar[tuple[str, ...]]

    __metadata_request__fit: ClassVar = {"sample_domain": True}

    def fit(self, X: Any, y: Any, *, sample_domain: Any = None, sample_weight: Any = None) -> Self:
        """Fit on stacked source and target rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (N, d)
        y : array-like of shape (N,)
            None or NaN denotes an unlabeled target row, and so does -1 if the source has no
            such class.
        sample_domain : array-like of shape (N,), optional
            >= 0 for source rows and < 0 for target rows. By default, all are source rows.
        sample_weight : array-like of shape (N,), optional

        Returns
        -------
        self
        """
        hyperparameters = [
            validate_float_or_auto(name, getattr(self, name)) for name in self._HYPERPARAMETER_NAMES
        ]
        problem = build_problem(self._build_fit_context(), X, y, sample_weight, sample_domain)
        return self._set_state(type(self)._FIT_FUNCTION(problem, *hyperparameters))


class DAELMSClassifier(_TwoDomainClassifier):
    """The source domain adaptation ELM of Zhang and Zhang (2015).

    Minimizes ``‖H_T β − Y_T‖² + source_weight ‖H_S β − Y_S‖² + alpha ‖β‖²``. Without target rows
    it is the source ELM. Unlabeled rows are not used.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    alpha, source_weight : float or "auto", default="auto"
        "auto" selects by leave-one-out over the target rows.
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
    alpha_, source_weight_ : float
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
    DAELMTClassifier : Learns from the source through unlabeled rows.
    TELMOWAClassifier : Transfer from a source that is fitted once.
    stack_domains : Makes the arguments of ``fit``.

    References
    ----------
    Zhang and Zhang, "Domain Adaptation Extreme Learning Machines for Drift Compensation in E-Nose
    Systems", IEEE Transactions on Instrumentation and Measurement, 2015.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import DAELMSClassifier, stack_domains
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = np.where(X[:, 0] > 0, "high", "low")
    >>> source, target, X_new = (X[:200], y[:200]), (X[200:220] + 0.5, y[200:220]), X[220:] + 0.5
    >>> X_all, y_all, domain = stack_domains(source, target)
    >>> model = DAELMSClassifier(random_state=0).fit(X_all, y_all, sample_domain=domain)
    >>> bool(model.score(X_new, y[220:]) > 0.7)
    True
    """

    source_weight: float | str = "auto"

    _FIT_FUNCTION, _HYPERPARAMETER_NAMES = fit_daelm_s, ("source_weight",)

    source_weight_ = FittedAttribute("hyperparameters.source_weight")


class DAELMTClassifier(_TwoDomainClassifier):
    """The target domain adaptation ELM of Zhang and Zhang (2015).

    After fitting the source weights β_S, it minimizes
    ``‖H_T β − Y_T‖² + unlabeled_weight ‖H_U β − H_U β_S‖² + alpha ‖β‖²``. The source acts only
    through the unlabeled rows U, so without them this is the target-only ELM. Without target
    rows it is the source ELM.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    source_alpha, alpha, unlabeled_weight : float or "auto", default="auto"
        "auto" selects by leave-one-out.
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
    source_alpha_, alpha_, unlabeled_weight_ : float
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
    DAELMSClassifier : Pools the labeled rows of both domains.
    TELMOWAClassifier : Transfer from a source that is fitted once.
    stack_domains : Makes the arguments of ``fit``.

    References
    ----------
    Zhang and Zhang, "Domain Adaptation Extreme Learning Machines for Drift Compensation in E-Nose
    Systems", IEEE Transactions on Instrumentation and Measurement, 2015.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import DAELMTClassifier, stack_domains
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = np.where(X[:, 0] > 0, "high", "low")
    >>> source, target, X_new = (X[:200], y[:200]), (X[200:220] + 0.5, y[200:220]), X[220:] + 0.5
    >>> X_all, y_all, domain = stack_domains(source, target, X_new)
    >>> model = DAELMTClassifier(random_state=0).fit(X_all, y_all, sample_domain=domain)
    >>> bool(model.score(X_new, y[220:]) > 0.7)
    True
    """

    source_alpha: float | str = "auto"
    unlabeled_weight: float | str = "auto"

    _RIDGE_ALPHA_NAME = "source_alpha"
    _FIT_FUNCTION, _HYPERPARAMETER_NAMES = fit_daelm_t, ("alpha", "unlabeled_weight")

    source_alpha_ = FittedAttribute("hyperparameters.source_alpha")
    unlabeled_weight_ = FittedAttribute("hyperparameters.unlabeled_weight")


class SSELMClassifier(_TwoDomainClassifier):
    """The semi-supervised ELM of Huang et al. (2014).

    Minimizes ``‖Hβ − Y‖² + graph_weight tr(βᵀHᵀ Λ Hβ) + alpha ‖β‖²``, with the labeled rows of
    both domains pooled. Λ is the unnormalized Laplacian D − E of the 10-nearest-neighbor graph
    of up to 5,000 rows, labeled or not, by the cosine similarity c of centered hidden outputs.
    Each edge adds c³/2 to the pair's affinity in E, and D holds E's row sums. To weight the
    classes equally, as the authors do, pass ``class_weight="balanced"``.

    Parameters
    ----------
    hidden : int or HiddenLayer, default=2048
        The number of nodes, or a layer, which is fitted on the source rows. Wrap a fitted layer
        in ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    alpha : float or "auto", default="auto"
        "auto" selects by leave-one-out, without the graph term.
    graph_weight : float or "auto", default="auto"
        "auto" is 0.03 times the labeled rows' mean weight.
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
    alpha_, graph_weight_ : float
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
    TELMOWAClassifier : Transfer from a source that is fitted once.
    stack_domains : Makes the arguments of ``fit``.

    References
    ----------
    Huang, Song, Gupta and Wu, "Semi-Supervised and Unsupervised Extreme Learning Machines", IEEE
    Transactions on Cybernetics, 2014.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import SSELMClassifier, stack_domains
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> y = np.where(X[:, 0] > 0, "high", "low")
    >>> source, target, X_new = (X[:200], y[:200]), (X[200:220] + 0.5, y[200:220]), X[220:] + 0.5
    >>> X_all, y_all, domain = stack_domains(source, target, X_new)
    >>> model = SSELMClassifier(random_state=0).fit(X_all, y_all, sample_domain=domain)
    >>> bool(model.score(X_new, y[220:]) > 0.7)
    True
    """

    graph_weight: float | str = "auto"

    _FIT_FUNCTION, _HYPERPARAMETER_NAMES = fit_ss_elm, ("graph_weight",)

    graph_weight_ = FittedAttribute("hyperparameters.graph_weight")
