"""The function `telm_owa.adapt`, on pipelines and on estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from telm_owa import ELMClassifier, adapt
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem()


@pytest.mark.parametrize("y", [PROBLEM.y_test, None])
@pytest.mark.parametrize("is_nested", [False, True])
def test_adapt_applies_preprocessing_to_labeled_and_unlabeled_rows(is_nested, y):
    steps = [PCA(5), make_classifier(64)]
    pipeline = make_pipeline(StandardScaler(), *([make_pipeline(*steps)] if is_nested else steps))
    before = pickle.dumps(pipeline.fit(*PROBLEM.source))
    weights = 1 + np.arange(len(PROBLEM.X_test)) % 2
    adapted = adapt(
        pipeline, PROBLEM.X_test + 2, y, X_unlabeled=PROBLEM.X_target + 2, sample_weight=weights
    )

    def transform(X):
        return steps[0].transform(pipeline[0].transform(X))

    expected = steps[1].adapt(
        transform(PROBLEM.X_test + 2),
        y,
        X_unlabeled=transform(PROBLEM.X_target + 2),
        sample_weight=weights,
    )
    assert_array_equal(
        adapted.decision_function(PROBLEM.X_source),
        expected.decision_function(transform(PROBLEM.X_source)),
    )
    assert isinstance(adapted, Pipeline)
    assert adapted.named_steps.keys() == pipeline.named_steps.keys()
    adapted.fit(*PROBLEM.target)
    assert pickle.dumps(pipeline) == before


def test_adapt_accepts_frames_with_strings_and_missing_values():
    def make_frame(X):
        return pd.DataFrame(
            {"a": np.where(X[:, 0] > 2, np.nan, X[:, 0]), "b": np.where(X[:, 1] > 0, "u", "v")}
        )

    column_transformer = make_column_transformer((SimpleImputer(), ["a"]), (OneHotEncoder(), ["b"]))
    pipeline = make_pipeline(column_transformer, "passthrough", make_classifier(64)).fit(
        make_frame(PROBLEM.X_source), PROBLEM.y_source
    )
    adapted = adapt(
        pipeline,
        make_frame(PROBLEM.X_target),
        PROBLEM.y_target,
        X_unlabeled=make_frame(PROBLEM.X_target[:0]),
    )
    expected = pipeline[-1].adapt(
        column_transformer.transform(make_frame(PROBLEM.X_target)), PROBLEM.y_target
    )
    assert_array_equal(adapted[-1].output_weights_, expected.output_weights_)


def test_adapt_accepts_estimator_and_single_step_pipeline():
    source = make_classifier(64).fit(*PROBLEM.source)
    for model in (source, make_pipeline(source)):
        assert_array_equal(
            adapt(model, PROBLEM.X_target, PROBLEM.y_target).predict_proba(PROBLEM.X_source),
            source.adapt(*PROBLEM.target).predict_proba(PROBLEM.X_source),
        )


def test_adapt_raises_error_for_unsupported_or_unfitted_model():
    with pytest.raises(TypeError, match="got ELMClassifier"):
        adapt(
            make_pipeline(StandardScaler(), ELMClassifier(8)).fit(*PROBLEM.source),
            PROBLEM.X_target,
            PROBLEM.y_target,
        )
    with pytest.raises(NotFittedError):
        adapt(
            make_pipeline(StandardScaler(), make_classifier(64)), PROBLEM.X_target, PROBLEM.y_target
        )
