"""`TargetKFold`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from telm_owa import TargetKFold
from tests.support.problems import make_classification_problem, make_regression_problem

PROBLEM = make_classification_problem(60, 18, 30)


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("labels", [[0, 1, 2], [-1, 0, 1], ["a", "b", "c"]])
def test_folds_are_stratified_and_test_each_labeled_target_row_once(labels, shuffle):
    X, y, sample_domain = PROBLEM.map_labels(np.array(labels).take).stack(PROBLEM.X_test)
    folds = list(TargetKFold(3, shuffle=shuffle, random_state=0).split(X, y, sample_domain))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(60, 78))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert sorted(y[test]) == sorted(2 * labels)


def test_column_vector_y_gives_same_folds_as_1d_y():
    X, y, sample_domain = PROBLEM.stack(PROBLEM.X_test)
    y = np.nan_to_num(y, nan=-1)
    column, vector = (
        next(TargetKFold(3).split(X, labels, sample_domain)) for labels in (y[:, None], y)
    )
    assert_array_equal(column[1], vector[1])


def test_regression_folds_test_each_labeled_target_row_once():
    X, y, sample_domain = make_regression_problem(20, 6).stack(np.ones((5, 4)))
    test_indices = [test for _, test in TargetKFold(2).split(X, y, sample_domain)]
    assert sorted(np.concatenate(test_indices)) == list(range(20, 26))


def test_splitter_raises_value_error_for_invalid_arguments():
    X, y, sample_domain = PROBLEM.stack()
    with pytest.raises(ValueError, match="groups=sample_domain"):
        next(TargetKFold().split(X, y))
    with pytest.raises(ValueError, match="18 labeled target rows"):
        next(TargetKFold(19).split(X, y, sample_domain))
    with pytest.raises(ValueError, match="n_splits"):
        TargetKFold(1)


@pytest.mark.parametrize("container", [np.asarray, sparse.coo_array, pd.DataFrame])
@pytest.mark.parametrize("shuffle", [False, True])
def test_duplicate_rows_are_in_same_fold(container, shuffle):
    problem = make_classification_problem()
    X_target, y_target = np.tile(problem.X_target, (3, 1)), np.tile(problem.y_target, 3)
    X, y, sample_domain = problem._replace(X_target=X_target, y_target=y_target).stack()
    folds = list(
        TargetKFold(4, shuffle=shuffle, random_state=0).split(container(X), y, sample_domain)
    )
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(150, 204))
    for train, test in folds:
        assert not set(map(tuple, X[train])) & set(map(tuple, X[test]))


def test_minus_one_in_integer_regression_labels_is_not_sentinel():
    y, sample_domain = np.r_[0:100, -3:37], np.repeat([1, -1], [100, 40])
    assert sum(len(test) for _, test in TargetKFold().split(np.zeros(140), y, sample_domain)) == 40
