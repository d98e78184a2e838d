"""A demo: `python -m telm_owa`."""

from argparse import ArgumentParser
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from scipy.ndimage import affine_transform, gaussian_filter
from sklearn.datasets import load_digits

from . import ELMClassifier, TELMOWAClassifier
from ._validation.arrays import FloatArray

LABELS_PER_CLASS = 3
SOURCE_ROW_COUNT = 1000


def simulate_scanner_shift(images: FloatArray, generator: np.random.Generator) -> FloatArray:
    """Shear and blur the images, lower their contrast, and add noise."""
    shear = [[1, 0, 0], [0, 1, 0], [0, 0.25, 1]]
    sheared = affine_transform(images, shear, offset=(0, 0, -0.6), order=1)
    low_contrast: FloatArray = 0.7 * gaussian_filter(sheared, (0, 0.5, 0.5)) + 2
    return np.clip(low_contrast + generator.normal(0, 0.6, images.shape), 0, 16)


def main() -> None:
    generator = np.random.default_rng(0)
    digits = load_digits()
    source, target = np.split(generator.permutation(len(digits.target)), [SOURCE_ROW_COUNT])
    X_source, y_source = digits.data[source], digits.target[source]
    X = simulate_scanner_shift(digits.images[target], generator).reshape(len(target), -1)
    y = digits.target[target]
    labeled = np.concatenate([np.flatnonzero(y == digit)[:LABELS_PER_CLASS] for digit in range(10)])
    test = np.setdiff1d(np.arange(len(y)), labeled)

    print(f"Source: {len(source)} of scikit-learn's handwritten digits.")
    print(
        f"Target: the other {len(target)}, distorted as by another scanner. The shift is simulated."
    )
    print(f"{len(labeled)} target rows are labeled; the other {len(test)} are the test set.\n")
    print(f"{'model':<28}{'accuracy':>10}{'fit time':>12}")

    def fit_and_report(name: str, fit: Callable[[], Any]) -> Any:
        start = perf_counter()
        model = fit()
        milliseconds = 1000 * (perf_counter() - start)
        print(f"{name:<28}{model.score(X[test], y[test]):>10.1%}{milliseconds:>9.1f} ms")
        return model

    source_model = fit_and_report(
        "source only", lambda: TELMOWAClassifier(random_state=0).fit(X_source, y_source)
    )
    fit_and_report("target only", lambda: ELMClassifier(random_state=0).fit(X[labeled], y[labeled]))
    fit_and_report("TELM-OWA (adapt)", lambda: source_model.adapt(X[labeled], y[labeled]))
    fit_and_report(
        "  with the unlabeled rows",
        lambda: source_model.adapt(X[labeled], y[labeled], X_unlabeled=X[test]),
    )


if __name__ == "__main__":
    ArgumentParser("python -m telm_owa", description="Run a demo on built-in data.").parse_args()
    main()
