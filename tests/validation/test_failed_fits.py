"""An estimator is unchanged after an error in `fit`."""

import pickle

import numpy as np
import pytest

from telm_owa import (
    DAELMSClassifier,
    DAELMTClassifier,
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    SSELMClassifier,
    TELMOWAClassifier,
    TELMOWARegressor,
)
from tests.support.problems import make_dataset

X, y, Y = make_dataset(200)


@pytest.mark.parametrize(
    "estimator_class",
    [
        ELMClassifier,
        ELMRegressor,
        TELMOWAClassifier,
        TELMOWARegressor,
        DAELMSClassifier,
        DAELMTClassifier,
        SSELMClassifier,
        HiddenLayer,
    ],
)
@pytest.mark.parametrize("is_fitted", [False, True])
def test_nan_in_last_row_raises_value_error_and_keeps_model(estimator_class, is_fitted):
    model = estimator_class(16, random_state=0)
    before = pickle.dumps(model.fit(X, y) if is_fitted else model)
    rows, labels, _ = make_dataset(10_000, 4)
    rows[-1, -1] = np.nan
    has_domains = hasattr(model, "source_weight") or hasattr(model, "graph_weight")
    options = {"sample_domain": np.repeat([1, -1], [9990, 10])} if has_domains else {}
    with pytest.raises(ValueError, match="NaN"):
        model.fit(rows, labels + 5, **options)
    assert pickle.dumps(model) == before
