"""`adapt` for a scikit-learn Pipeline."""

from copy import copy, deepcopy
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._validation.dataframes import materialize_frame
from .._validation.features import is_absent_or_empty


def adapt(model: Any, X: Any, y: Any = None, **options: Any) -> Any:
    """Adapt a fitted pipeline that ends in TELM-OWA, or a bare estimator.

    ``X`` and ``X_unlabeled`` are transformed by the preceding steps, which are not refitted.

    Parameters
    ----------
    model : Pipeline, TELMOWAClassifier or TELMOWARegressor
    X, y, **options
        As for :meth:`TELMOWAClassifier.adapt`, with rows as the pipeline takes them.

    Returns
    -------
    Pipeline or estimator
        A new one, which shares no step with ``model``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import FunctionTransformer
    >>> from telm_owa import TELMOWAClassifier, adapt
    >>> X = np.random.default_rng(0).lognormal(size=(300, 3))
    >>> y = X[:, 0] > 1
    >>> source = make_pipeline(FunctionTransformer(np.log), TELMOWAClassifier(random_state=0))
    >>> model = adapt(source.fit(X[:200], y[:200]), 5 * X[200:220], y[200:220])
    >>> bool(model.score(5 * X[220:], y[220:]) > 0.8)
    True
    """
    if not isinstance(model, Pipeline):
        if not hasattr(model, "suggest"):
            raise TypeError(
                "model must be a TELM-OWA estimator or a Pipeline that ends in one, "
                f"got {type(model).__name__}"
            )
        return model.adapt(X, y, **options)
    check_is_fitted(model)
    *preprocessing_steps, (final_name, final_estimator) = model.steps
    if preprocessing_steps:
        X, X_unlabeled = model[:-1].transform(X), materialize_frame(options.get("X_unlabeled"))
        if not is_absent_or_empty(X_unlabeled):
            options["X_unlabeled"] = model[:-1].transform(X_unlabeled)
    adapted = copy(model)
    adapted.transform_input = copy(model.transform_input)
    adapted.steps = [
        *deepcopy(preprocessing_steps),
        (final_name, adapt(final_estimator, X, y, **options)),
    ]
    return adapted
