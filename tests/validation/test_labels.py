"""The dtypes and containers of class labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem()
CLASS_NAMES = np.array(["ant", "bee", "cat"])
LABEL_TYPES = {
    "text": lambda y: CLASS_NAMES[y],
    "bytes": lambda y: CLASS_NAMES.astype("S")[y],
    "objects": lambda y: CLASS_NAMES.astype(object)[y],
    "numpy strings": lambda y: CLASS_NAMES[y].astype("T"),
    "list": lambda y: CLASS_NAMES[y].tolist(),
    "uint8": lambda y: y.astype(np.uint8),
    "negative": lambda y: y - 1,
    "large integers": lambda y: y + 2**60,
    "int64 minimum": lambda y: y + np.iinfo(np.int64).min,
    "float": lambda y: y.astype(np.float32),
    "dates": lambda y: y.astype("datetime64[D]"),
    "nanoseconds": lambda y: y.astype("datetime64[ns]"),
    "categorical": lambda y: pd.Series(CLASS_NAMES[y], dtype="category"),
    "nullable": lambda y: pd.Series(y, dtype="Int64"),
    "polars": lambda y: pl.Series(CLASS_NAMES[y]),
}


@pytest.mark.parametrize("unlabeled", [None, PROBLEM.X_test], ids=["labeled", "with unlabeled"])
@pytest.mark.parametrize("name", LABEL_TYPES)
def test_predictions_do_not_depend_on_label_type(name, unlabeled):
    convert = LABEL_TYPES[name]
    problem = PROBLEM.map_labels(convert)
    expected = np.asarray(
        convert(PROBLEM.fit(make_classifier(100), unlabeled).predict(PROBLEM.X_test))
    )
    adapted = (
        make_classifier(100).fit(*problem.source).adapt(*problem.target, X_unlabeled=unlabeled)
    )
    assert_array_equal(adapted.predict(PROBLEM.X_test), expected, strict=True)
    assert_array_equal(
        problem.fit(make_classifier(100), unlabeled).predict(PROBLEM.X_test), expected
    )


@pytest.mark.parametrize(
    ("source_labels", "new_labels"),
    [
        (np.array(["a", "b"]), np.array(["longer"])),
        (np.array([0, 1], np.uint8), np.array([300])),
        (np.array([0, 1], np.uint64), np.array([2**60 + 1])),
        (np.array([0, 1]), np.array([2.0])),
    ],
)
def test_new_label_is_not_truncated_to_source_dtype(source_labels, new_labels):
    model = (
        make_classifier(100)
        .fit(PROBLEM.X_source, source_labels[PROBLEM.y_source % 2])
        .adapt(PROBLEM.X_target[:1], new_labels)
    )
    assert model.classes_.tolist() == [*source_labels.tolist(), *new_labels.tolist()]
    assert model.classes_.dtype.kind != "f"


@pytest.mark.parametrize(
    ("source_type", "target_type"), [("text", "bytes"), ("dates", "uint8"), ("float", "objects")]
)
def test_adapt_raises_value_error_for_incompatible_label_type(source_type, target_type):
    model = make_classifier(100).fit(PROBLEM.X_source, LABEL_TYPES[source_type](PROBLEM.y_source))
    with pytest.raises(ValueError, match="y mixes"):
        model.adapt(PROBLEM.X_target, LABEL_TYPES[target_type](PROBLEM.y_target))


def test_datetimes_in_another_unit_are_same_classes():
    days = PROBLEM.map_labels(LABEL_TYPES["dates"])
    model = (
        make_classifier(100)
        .fit(*days.source)
        .adapt(days.X_target, days.y_target.astype("datetime64[ns]"))
    )
    assert_array_equal(model.classes_, np.unique(days.y_source))


def test_score_accepts_string_dtype_labels():
    def compute_accuracy(names):
        return (
            make_classifier(64)
            .fit(PROBLEM.X_source, names[PROBLEM.y_source])
            .score(PROBLEM.X_test, names[PROBLEM.y_test])
        )

    class_names = np.array(["sick", "well", "not sure"])
    assert compute_accuracy(class_names.astype("T")) == compute_accuracy(class_names)
