"""The estimators in skada's pipelines, splitters and scorers."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

from telm_owa import DAELMSClassifier, TELMOWAClassifier, TELMOWARegressor, stack_domains
from tests.support.problems import make_classification_problem, split_source

PROBLEM = make_classification_problem(60, 18, 30)
X_SOURCE, Y_SOURCE, X, Y = split_source(make_classification_problem(1200))
X_DRIFTED = X * np.linspace(0.5, 2, 8) + 2
X_STACKED, Y_STACKED, SAMPLE_DOMAIN = stack_domains((X_SOURCE, Y_SOURCE), (X_DRIFTED, Y))


def test_pipeline_with_unmasked_labels_matches_manual_fit(skada):
    X, y, sample_domain = PROBLEM.stack()
    model = TELMOWAClassifier(30, random_state=0)
    pipeline = skada.make_da_pipeline(StandardScaler(), model, mask_target_labels=False)
    predicted = pipeline.fit(X, y, sample_domain=sample_domain).predict(PROBLEM.X_test)
    scaler = StandardScaler().fit(X)
    model.fit(scaler.transform(X), y, sample_domain=sample_domain)
    assert_array_equal(predicted, model.predict(scaler.transform(PROBLEM.X_test)))


def make_skada_pipeline(skada, estimator_class=TELMOWAClassifier):
    model = estimator_class(128, random_state=0).set_score_request(sample_weight=True)
    return skada.make_da_pipeline(StandardScaler(), model)


@pytest.mark.parametrize(
    ("estimator_class", "convert"),
    [
        (TELMOWAClassifier, np.array),
        (TELMOWAClassifier, lambda y: 2 * (y > 0) - 1),
        (TELMOWARegressor, lambda y: y + 0.5),
        (TELMOWARegressor, np.array),
    ],
)
def test_masked_labels_do_not_reach_fit(skada, estimator_class, convert):
    fitted = make_skada_pipeline(skada, estimator_class).fit(
        X_STACKED, convert(Y_STACKED), sample_domain=SAMPLE_DOMAIN
    )
    scale = StandardScaler().fit(X_STACKED).transform
    expected = (
        estimator_class(128, random_state=0)
        .fit(scale(X_SOURCE), convert(Y_SOURCE))
        .adapt(scale(X_DRIFTED))
    )
    assert_array_equal(fitted.predict(X_DRIFTED), expected.predict(scale(X_DRIFTED)))


def test_splitters_and_scorers_run(skada):
    from skada import metrics, model_selection

    splitters = [
        model_selection.SourceTargetShuffleSplit(2, random_state=0),
        model_selection.DomainShuffleSplit(2, random_state=0),
    ]
    for cv, scorer, scorer_parameters in (
        (splitters[0], metrics.SupervisedScorer(), {"target_labels": Y_STACKED}),
        (splitters[1], metrics.PredictionEntropyScorer(), {}),
        (splitters[0], metrics.SoftNeighborhoodDensity(), {}),
        (splitters[0], metrics.ImportanceWeightedScorer(), {}),
        (splitters[0], metrics.CircularValidation(), {}),
    ):
        y_masked = np.where(SAMPLE_DOMAIN < 0, -1, Y_STACKED)
        params = {"sample_domain": SAMPLE_DOMAIN} | scorer_parameters
        fold_scores = cross_val_score(
            make_skada_pipeline(skada),
            X_STACKED,
            y_masked,
            cv=cv,
            scoring=scorer,
            params=params,
            error_score="raise",
        )
        assert fold_scores.min() > 0.9 if scorer_parameters else np.isfinite(fold_scores).all()


def test_fit_raises_value_error_for_masked_boolean_y(skada):
    with pytest.raises(ValueError, match="skada masks a boolean y"):
        make_skada_pipeline(skada).fit(X_STACKED, Y_STACKED > 0, sample_domain=SAMPLE_DOMAIN)


def test_supervised_baseline_raises_value_error_for_masked_labels(skada):
    with pytest.raises(ValueError, match="mask_target_labels=False"):
        make_skada_pipeline(skada, DAELMSClassifier).fit(
            X_STACKED, Y_STACKED.copy(), sample_domain=SAMPLE_DOMAIN
        )
