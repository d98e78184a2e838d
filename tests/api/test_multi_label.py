"""Multi-label classification, with y as an indicator matrix."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from telm_owa import ELMClassifier
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem()


@pytest.mark.parametrize("dtype", [bool, np.int8, float])
def test_multi_label_predictions_keep_dtype_and_match_probabilities(dtype):
    Y = (PROBLEM.X_source[:, :4] > 0).astype(dtype)
    model = ELMClassifier(100, random_state=0).fit(PROBLEM.X_source, Y)
    predicted = model.predict(PROBLEM.X_source)
    assert predicted.dtype == dtype
    assert np.mean(predicted == Y) > 0.9
    assert_array_equal(model.predict_proba(PROBLEM.X_source) > 0.5, predicted)
    assert model.fit(*PROBLEM.source).predict(PROBLEM.X_source).shape == PROBLEM.y_source.shape


def test_multi_label_raises_value_error_for_transfer_model_or_non_binary_values():
    with pytest.raises(ValueError, match="1d array"):
        make_classifier(100).fit(PROBLEM.X_source, PROBLEM.X_source > 0)
    with pytest.raises(ValueError, match="0 and 1"):
        ELMClassifier(8).fit(PROBLEM.X_source, 2 * (PROBLEM.X_source > 0))
