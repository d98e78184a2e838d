"""Sample models in every state that a file can store.

`python -m tests.support.saved_samples` writes the samples that tests/data/ lacks for the current
format version. It never overwrites a file, because each represents files that users already have.
"""

import io

import numpy as np
from scipy import sparse

from telm_owa import (
    DAELMSClassifier,
    DAELMTClassifier,
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    SSELMClassifier,
    TELMOWAClassifier,
    TELMOWARegressor,
    save,
    stack_domains,
)
from telm_owa._io.archive import FORMAT_VERSION
from tests.support.archives import read_archive
from tests.support.estimators import WEAK_SOURCE_PARAMETERS, compute_scores, make_frozen_layer
from tests.support.paths import DATA_DIRECTORY
from tests.support.problems import make_dataset

EXPECTED_SCORE_PATHS = sorted(DATA_DIRECTORY.glob("format_*/*.expected.npz"))
SAMPLE_NAMES = sorted({path.name.split(".")[0] for path in EXPECTED_SCORE_PATHS})
FORMAT_1_CLASSIFIER_PATH = DATA_DIRECTORY / "format_1" / "classifier.npz"


def make_separated_clusters(n_rows, seed):
    """Three well-separated classes, for which adaptation uses the unlabeled rows."""
    y = np.arange(n_rows) % 3
    return 3 * np.eye(6)[y] + np.random.default_rng(seed).normal(0, 0.5, (n_rows, 6)), y


def make_samples():
    """Return the fitted models by file name."""
    X, y, Y = make_dataset(9000)
    X = X.astype(np.float32)
    class_names = np.array(["ash", "birch", "cedar"])
    X_source, y_source = make_separated_clusters(90, 1)
    X_target, y_target = make_separated_clusters(60, 2)
    X_stacked, y_stacked, sample_domain = stack_domains(
        source=(X_source, y_source),
        target=(X_target[:9] + 1, y_target[:9]),
        unlabeled=X_target[9:] + 1,
    )
    dense_layer = HiddenLayer(16, weights="normal", activation="tanh", scaling="hellinger")
    fixed = WEAK_SOURCE_PARAMETERS
    samples = {
        "classifier": TELMOWAClassifier(24, random_state=0, **fixed)
        .fit(X_source, class_names[y_source])
        .adapt(X_target[:9] + 1, class_names[y_target[:9]], X_unlabeled=X_target[9:] + 1),
        "regressor": TELMOWARegressor(dense_layer, random_state=np.random.RandomState(0), **fixed)
        .fit(X[:200], Y[:200])
        .adapt(X[:20] + 1, Y[:20]),
        "streamed": TELMOWAClassifier(16, random_state=np.random.default_rng(0), **fixed)
        .partial_fit(X, y, [0, 1, 2])
        .partial_fit(X[:5], y[:5]),
        # A stream whose rows are still buffered.
        "waiting": ELMRegressor(make_frozen_layer(X, 16), alpha=0.1).partial_fit(
            sparse.csr_array(X[:30]), Y[:30, 0]
        ),
        "default_classifier": TELMOWAClassifier(32, random_state=0)
        .fit(X_source, class_names[y_source])
        .adapt(X_target + 3),
        "default_regressor": TELMOWARegressor(32, random_state=0)
        .fit(X[:200], Y[:200])
        .adapt(X[:20] + 1, Y[:20]),
        "multi_label": ELMClassifier(16, random_state=0).fit(X[:90], X[:90, :2] > 0),
        "layer": HiddenLayer(16, random_state=0).fit(X),
    }
    for estimator_class in (DAELMSClassifier, DAELMTClassifier, SSELMClassifier):
        model = estimator_class(16, random_state=0, class_weight={0: 2.0})
        name = estimator_class.__name__.removesuffix("Classifier").lower()
        samples[name] = model.fit(X_stacked, y_stacked, sample_domain=sample_domain)
    return samples


def read_sample_archives(version):
    """Return each sample's header and arrays by name. The current format's are saved anew."""
    if version != FORMAT_VERSION:
        paths = DATA_DIRECTORY.glob(f"format_{version}/*.npz")
        return {path.stem: read_archive(path) for path in paths if "." not in path.stem}
    archives = {}
    for name, model in make_samples().items():
        save(model, buffer := io.BytesIO())
        archives[name] = read_archive(io.BytesIO(buffer.getvalue()))
    return archives


def continue_training(model, sample_name, X):
    """Return the sample after `adapt` or `partial_fit` on X, or None if it has no such step."""
    labels = np.arange(len(X)) % 3
    match sample_name:
        case "classifier":
            return model.adapt(X, model.classes_[labels])
        case "regressor":
            return model.adapt(X, X[:, :2])
        case "streamed":
            return model.partial_fit(X, labels)
        case "waiting":
            return model.partial_fit(X, X[:, 0])
    return None


def write_missing_samples():
    output_directory = DATA_DIRECTORY / f"format_{FORMAT_VERSION}"
    output_directory.mkdir(exist_ok=True)
    X = make_separated_clusters(12, 3)[0] + 1
    for name, model in make_samples().items():
        if (path := output_directory / f"{name}.npz").exists():
            continue
        save(model, path)
        expected = {"X": X, "scores": compute_scores(model, X)}
        if (updated := continue_training(model, name, X)) is not None:
            expected["later_scores"] = compute_scores(updated, X)
        if name == "default_regressor":
            expected["deviations"] = model.predict(X, return_std=True)[1]
        np.savez(output_directory / f"{name}.expected.npz", **expected)


if __name__ == "__main__":
    write_missing_samples()
