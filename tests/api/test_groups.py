"""The `groups` argument of `fit`: its types, containers, degenerate values and routing."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_validate

from telm_owa import ELMRegressor, TELMOWAClassifier, TELMOWARegressor, load, save
from tests.support.assertions import assert_close, assert_same_scores
from tests.support.problems import make_grouped_problem

X, Y, GROUPS = make_grouped_problem(30, 20)  # more groups and rows than the search uses
X_TARGET, Y_TARGET, _ = make_grouped_problem(1, 10, seed=1)


def make_regressor(**parameters):
    return TELMOWARegressor(48, random_state=0, **parameters)


def assert_same_model(model, reference, tolerance=0):
    adapted = [each.adapt(X_TARGET, Y_TARGET) for each in (model, reference)]
    for pair in ((model, reference), adapted):
        assert_close(*(np.array(each.predict(X, return_std=True)) for each in pair), tolerance)


@pytest.fixture(scope="module")
def reference():
    model = make_regressor().fit(X, Y, groups=GROUPS)
    assert model.source_alpha_ != make_regressor().fit(X, Y).source_alpha_
    return model


CONVERSIONS = {
    "negative": lambda groups: -1000 * groups,
    "fractional": lambda groups: groups / 7,
    "strings": lambda groups: [f"unit {group}" for group in groups],
    "bytes": lambda groups: groups.astype("S"),
    "tuples": lambda groups: [divmod(group, 4) for group in groups],
    "dates": lambda groups: groups.astype("datetime64[D]"),
    "column": lambda groups: groups[:, None],
    "pandas": lambda groups: pytest.importorskip("pandas").Categorical(groups.astype(str)),
    "polars": lambda groups: pytest.importorskip("polars").Series(groups.astype(str)),
}


@pytest.mark.parametrize("name", CONVERSIONS)
def test_fit_depends_only_on_the_partition(reference, name):
    assert_same_model(make_regressor().fit(X, Y, groups=CONVERSIONS[name](GROUPS)), reference)


@pytest.mark.parametrize("groups", [np.zeros(len(X)), np.arange(len(X))], ids=["one", "distinct"])
def test_uninformative_groups_are_ignored(groups):
    assert_same_model(make_regressor().fit(X, Y, groups=groups), make_regressor().fit(X, Y))


@pytest.mark.parametrize("groups", [GROUPS < 15, np.maximum(np.arange(len(X)), 1), GROUPS == 0])
@pytest.mark.parametrize("y", [Y, np.ones(len(X)), np.c_[Y, np.ones(len(X))]])
def test_degenerate_groups_and_outputs_give_finite_predictions(groups, y):
    source = make_regressor().fit(X, y, groups=groups)
    for model in (source, source.adapt(X[:9] + 1, y[:9]), source.adapt(X + 2)):
        assert np.isfinite(model.predict(X, return_std=True)).all()


def test_classes_that_coincide_with_groups_give_finite_probabilities():
    source = TELMOWAClassifier(48, random_state=0).fit(X, GROUPS % 3, groups=GROUPS % 3)
    assert np.isfinite(source.predict_proba(X)).all()


@pytest.mark.parametrize("is_kept", [GROUPS % 3 > 0, GROUPS == 4], ids=["several", "one"])
def test_zero_weight_equals_omitting_the_rows(is_kept):
    weighted = make_regressor().fit(X, Y, sample_weight=1.0 * is_kept, groups=GROUPS)
    subset = make_regressor().fit(X[is_kept], Y[is_kept], groups=GROUPS[is_kept])
    assert_same_model(weighted, subset, 1e-9)


def test_stacked_fit_equals_adapt_and_domain_ids_serve_as_groups(reference):
    stacked, ids = (np.r_[X_TARGET, X], np.r_[Y_TARGET, Y]), np.r_[np.full(10, -1), GROUPS]
    expected = reference.adapt(X_TARGET, Y_TARGET)
    assert_same_scores(make_regressor().fit(*stacked, sample_domain=ids), expected, X, 0)
    groups = [None] * 10 + GROUPS.tolist()  # those of target rows are not read
    model = make_regressor().fit(*stacked, sample_domain=np.minimum(ids, 0), groups=groups)
    assert_same_scores(model, expected, X, 0)


def test_sparse_fit_matches_dense_fit(reference):
    assert_same_model(make_regressor().fit(sparse.csr_array(X), Y, groups=GROUPS), reference, 1e-3)


def test_saved_model_keeps_the_group_statistics(reference, tmp_path):
    save(reference, tmp_path / "model.npz")
    assert_same_model(load(tmp_path / "model.npz"), reference)


@pytest.mark.parametrize("rows_per_group", [20, 400], ids=["all rows sampled", "subsampled"])
@pytest.mark.parametrize("is_lazy", [False, True])
def test_dask_fit_matches_in_memory_fit(rows_per_group, is_lazy):
    dask_array = pytest.importorskip("dask.array")
    X, y, groups = make_grouped_problem(30, rows_per_group)
    expected = make_regressor().fit(X, y, groups=groups)
    groups = dask_array.from_array(groups, 170) if is_lazy else CONVERSIONS["tuples"](groups)
    model = make_regressor().fit(dask_array.from_array(X, (len(X) // 3, 6)), y, groups=groups)
    assert_same_model(model, expected, 1e-3)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (GROUPS[1:], r"groups has shape \(599,\)"),
        (np.c_[GROUPS, GROUPS], r"groups has shape \(600, 2\)"),
        (3, r"groups has shape \(\)"),
        (np.where(GROUPS == 2, np.nan, GROUPS), "groups contains NaN"),
        ([np.nan, *GROUPS[1:].astype(str)], "groups must hold labels of one sortable type"),
        ([None, *GROUPS[1:]], "groups must hold labels of one sortable type"),
    ],
)
def test_invalid_groups_raise_value_error(groups, message):
    with pytest.raises(ValueError, match=message):
        make_regressor().fit(X, Y, groups=groups)


@pytest.mark.parametrize("estimator_class", [ELMRegressor, TELMOWARegressor])
@pytest.mark.parametrize("is_requested", [False, True])
def test_routing_passes_groups_to_fit_only_on_request(estimator_class, is_requested):
    model, splitter = estimator_class(48, random_state=0), GroupKFold(2)
    with config_context(enable_metadata_routing=True):
        if is_requested:
            model.set_fit_request(groups=True)
        results = cross_validate(
            model, X, Y, cv=splitter, params={"groups": GROUPS}, return_estimator=True
        )
    train = next(splitter.split(X, Y, GROUPS))[0]
    model.fit(X[train], Y[train], groups=GROUPS[train] if is_requested else None)
    assert_same_scores(results["estimator"][0], model, X, 0)
