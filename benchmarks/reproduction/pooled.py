"""The baselines' representation of a task: all its rows stacked, with the source first.

Values that depend only on the task are cached, so that splits and grid points share it. Tasks
and splits hash by identity, so a copy of either starts from cold caches.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.preprocessing import normalize

from benchmarks.common.datasets import FeatureMatrix, Split, Task


def stack_rows(*blocks: FeatureMatrix) -> FeatureMatrix:
    return sparse.vstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


@lru_cache(maxsize=1)
def normalize_rows(task: Task) -> FeatureMatrix:
    return normalize(stack_rows(task.source.X, task.target.X))


def get_source_mask(task: Task) -> NDArray[np.bool_]:
    return np.repeat([True, False], [len(task.source.y), len(task.target.y)])


def get_training_mask(split: Split) -> NDArray[np.bool_]:
    return np.concatenate([np.ones(len(split.source.y), dtype=bool), split.is_labeled])


def get_training_labels(split: Split) -> NDArray:
    return np.concatenate([split.source.y, split.task.target.y[split.is_labeled]])


def fit_and_predict(classifier: ClassifierMixin, features: FeatureMatrix, split: Split) -> NDArray:
    """Train on the source and the labeled target rows, and predict the test rows."""
    is_training = get_training_mask(split)
    return classifier.fit(features[is_training], get_training_labels(split)).predict(
        features[~is_training]
    )


def compute_mmd_factor(task: Task, labels: NDArray | None = None) -> NDArray:
    """Return E such that EEᵀ is the MMD matrix, scaled to unit Frobenius norm.

    Its first column contrasts the domains' means. With `labels`, one more does so for each class.
    """
    is_source = get_source_mask(task)
    groups = [np.ones_like(is_source)]
    if labels is not None:
        groups += [
            labels == label for label in np.intersect1d(labels[is_source], labels[~is_source])
        ]
    members = np.column_stack(groups)
    source_members, target_members = members & is_source[:, None], members & ~is_source[:, None]
    E = source_members / source_members.sum(axis=0) - target_members / target_members.sum(axis=0)
    # The marginal term has the weight of all the class-conditional terms together.
    E[:, 0] *= np.sqrt(len(np.unique(task.source.y)))
    return E / np.sqrt(np.linalg.norm(E.T @ E))


def merge_pseudo_labels(split: Split, pseudo_labels: NDArray) -> NDArray:
    """Return the true label of each training row, and the pseudo-label of each test row."""
    is_training = get_training_mask(split)
    labels = np.empty(len(is_training), dtype=pseudo_labels.dtype)
    labels[is_training], labels[~is_training] = get_training_labels(split), pseudo_labels
    return labels
