"""A sentinel that the source does not have raises the same error in every call."""

import dask.array as da
import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from telm_owa import DAELMSClassifier, TELMOWAClassifier, TELMOWARegressor, adapt, load, save
from tests.support.problems import make_dataset

X_SOURCE, CLASSES, _ = make_dataset(400)
X_TARGET, TARGET_CLASSES, _ = make_dataset(60, seed=1)
Y_SOURCE, Y_TARGET = X_SOURCE[:, 0], X_TARGET[:, 0]
NAMES = np.array(["ant", "bee", "cat"], object)
MESSAGE = "sentinel.*None or NaN"


def replace_first(y, count, value):
    return [value] * count + y[count:].tolist()


def list_calls(estimator_class, y_source, y_target, X_target=X_TARGET):
    """Return each way to pass target labels. The last row is unlabeled, for `suggest`."""
    X_target, y_target = np.vstack([X_target, X_TARGET[-1]]), [*y_target, None]
    X, y = np.vstack([X_SOURCE, X_target]), [*y_source.tolist(), *y_target]
    sample_domain = np.repeat([1, -1], [len(X_SOURCE), len(X_target)])
    source = estimator_class(32, random_state=0).fit(X_SOURCE, y_source)
    pipeline = make_pipeline(StandardScaler(), estimator_class(32, random_state=0))
    return {
        "fit": lambda: estimator_class(32, random_state=0).fit(X, y, sample_domain=sample_domain),
        "adapt": lambda: source.adapt(X_target, y_target),
        "suggest": lambda: source.suggest(X_target, y_target),
        "pipeline": lambda: adapt(pipeline.fit(X_SOURCE, y_source), X_target, y_target),
    }


@pytest.mark.parametrize("names", [np.arange(3), NAMES], ids=["integers", "strings"])
@pytest.mark.parametrize(
    "sentinel", [-1, -100, -999.0, 255, 9999, "None", "nan", " N/A", "<NA>", "-1", "?", b"null"]
)
def test_class_sentinel_raises_value_error(sentinel, names):
    y_target = replace_first(names[TARGET_CLASSES], 5, sentinel)
    calls = list_calls(TELMOWAClassifier, names[CLASSES], y_target)
    if sentinel == -1:
        assert calls.pop("fit")().classes_.tolist() == names.tolist()
    for call in calls.values():
        with pytest.raises(ValueError, match=MESSAGE):
            call()


def test_baseline_raises_value_error_for_sentinel():
    with pytest.raises(ValueError, match=MESSAGE):
        list_calls(DAELMSClassifier, CLASSES, replace_first(TARGET_CLASSES, 5, -100))["fit"]()


@pytest.mark.parametrize(
    ("names", "label"),
    [
        ([0, 1, 2], 99),
        ([0, 1, 2], -2),
        ([0, 1, 998], 999),
        ([-80, -40, 0], -100),
        ([-100, 0, 1], -100),
        (["Ca", "K", "Mg"], "Na"),
        (["a", "b", "c"], "unknown"),
        (["None", "b", "c"], "None"),
    ],
)
def test_real_class_is_accepted(names, label):
    names = np.array(names)
    y_target = replace_first(names[TARGET_CLASSES], 5, label)
    calls = list_calls(TELMOWAClassifier, names[CLASSES], y_target)
    assert label in calls["fit"]().classes_ and label in calls["adapt"]().classes_


@pytest.mark.parametrize(
    ("offset", "y_target"),
    [
        (10, replace_first(Y_TARGET + 10, 1, -1)),
        (0, replace_first(Y_TARGET, 40, -1)),
        (0, replace_first(Y_TARGET, 1, -999)),
        (0, replace_first(Y_TARGET, 1, float(np.float32(-999.9)))),
        (0, [-999, -9999, *Y_TARGET[2:]]),
        (0, [-100] * 60),
        (300, replace_first(Y_TARGET + 300, 2, 9999)),
    ],
)
def test_regression_sentinel_raises_value_error(offset, y_target):
    for call in list_calls(TELMOWARegressor, Y_SOURCE + offset, y_target).values():
        with pytest.raises(ValueError, match=MESSAGE):
            call()


@pytest.mark.parametrize(
    ("y_source", "y_target"),
    [
        (Y_SOURCE, replace_first(Y_TARGET, 2, -1)),
        (np.sign(X_SOURCE[:, 1] - 0.5), np.sign(Y_TARGET - 0.5)),
        (Y_SOURCE.clip(-1), (Y_TARGET - 1.5).clip(-1)),
        (Y_SOURCE, np.round(3 * Y_TARGET) - 100),
        (np.r_[-100, 10 * Y_SOURCE[1:]], replace_first(10 * Y_TARGET, 1, -100)),
        (100 * np.exp(Y_SOURCE / 2), replace_first(100 * np.exp(Y_TARGET / 2), 1, 999)),
    ],
    ids=["in range", "discrete", "censored", "other offset", "in source", "price"],
)
def test_real_regression_value_is_accepted(y_source, y_target):
    for call in list_calls(TELMOWARegressor, y_source, y_target).values():
        call()


@pytest.mark.parametrize("standard", [-1.0, 0.0, 2.5])
def test_replicates_of_one_standard_are_accepted(standard):
    X_replicates = X_TARGET.copy()
    X_replicates[:, 0] = standard + 0.3 + 0.05 * Y_TARGET
    for call in list_calls(TELMOWARegressor, Y_SOURCE, [standard] * 60, X_replicates).values():
        call()


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_sentinel_in_one_output_raises_value_error(fit_intercept):
    source = TELMOWARegressor(32, fit_intercept=fit_intercept)
    source.fit(X_SOURCE, X_SOURCE[:, :2] + [0, 10], sample_weight=np.full(len(X_SOURCE), 7))
    y_target = X_TARGET[:, :2] + [0, 10]
    y_target[0, 0] = -1
    source.adapt(X_TARGET, y_target)
    y_target[0, 1] = -1
    with pytest.raises(ValueError, match=MESSAGE):
        source.adapt(X_TARGET, y_target)


def test_code_in_one_row_of_dask_source_is_source_value():
    X, y = np.tile(X_SOURCE, (50, 1)), np.tile(Y_SOURCE, 50)
    y[1] = -9
    source = TELMOWARegressor(8).fit(da.from_array(X, (5000, -1)), y)
    source.adapt(X_TARGET, replace_first(Y_TARGET, 1, -9))


def test_code_in_later_chunk_is_source_value_after_loading(tmp_path):
    y_target = replace_first(Y_TARGET, 1, -9)
    stream = TELMOWARegressor(32).partial_fit(X_SOURCE, Y_SOURCE)
    with pytest.raises(ValueError, match=MESSAGE):
        stream.adapt(X_TARGET, y_target)
    save(stream.partial_fit(X_SOURCE[:1], [-9]), tmp_path / "stream.npz")
    load(tmp_path / "stream.npz").adapt(X_TARGET, y_target)
