"""The claims of the paper's section 4, and their outcomes, computed from the results."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.reproduction.methods import DAUME_SVM, METHOD_NAMES, TARGET_ELM, TELM_OWA

PAPER_ACCURACY = 72.13
ACCURACY_TOLERANCE = 1.5
STANDARD_ERRORS = 2
MIN_TIME_RATIO = 1.1
CURVE_TOLERANCE = 0.5
NOT_RUN = "not run"

PAPER_METHODS = [name for name in METHOD_NAMES if name not in (TARGET_ELM, DAUME_SVM)]
_DAELMS = ["DAELM-S", "DAELM-T"]
_TRANSFER_ELMS = [*_DAELMS, TELM_OWA]
_ELMS = ["ELM", "SS-ELM", *_TRANSFER_ELMS]
_SVMS = ["SVM", "TCA+SVM", "JDA+SVM"]
_SUBSPACE_1NNS = ["TCA+1NN", "JDA+1NN"]

type Pairs = list[tuple[str, str]]  # the claim is that the first method's value is higher


def _make_pairs(higher: Sequence[str], lower: Sequence[str]) -> Pairs:
    return list(product(higher, lower))


def _list_methods_except(*names: str) -> list[str]:
    return [name for name in PAPER_METHODS if name not in names]


_SUBSPACE_ABOVE_ORIGINAL = _make_pairs(_SUBSPACE_1NNS, ["1NN"]) + _make_pairs(_SVMS[1:], ["SVM"])
_JDA_ABOVE_TCA = [("JDA+1NN", "TCA+1NN"), ("JDA+SVM", "TCA+SVM")]

ACCURACY_CLAIMS = {
    "TELM-OWA has the best mean of the 12 methods": _make_pairs(
        [TELM_OWA], _list_methods_except(TELM_OWA)
    ),
    "TELM-OWA outperforms DAELM-S and DAELM-T": _make_pairs([TELM_OWA], _DAELMS),
    "The three transfer ELMs outperform the others": _make_pairs(
        _TRANSFER_ELMS, _list_methods_except(*_TRANSFER_ELMS)
    ),
    "ELM outperforms 1NN and SVM": _make_pairs(["ELM"], ["1NN", "SVM"]),
    "SS-ELM outperforms ELM": _make_pairs(["SS-ELM"], ["ELM"]),
    "SS-ELM underperforms the transfer ELMs": _make_pairs(_TRANSFER_ELMS, ["SS-ELM"]),
    "TCA+1NN and JDA+1NN underperform ELM and the SVMs": _make_pairs(
        ["ELM", *_SVMS], _SUBSPACE_1NNS
    ),
    "TCA and JDA improve the classifier that follows": _SUBSPACE_ABOVE_ORIGINAL,
    "JDA outperforms TCA": _JDA_ABOVE_TCA,
    "ARRLS outperforms the baselines that are not transfer ELMs": _make_pairs(
        ["ARRLS"], _list_methods_except("ARRLS", *_TRANSFER_ELMS)
    ),
}
ADDITIONAL_CLAIMS = {
    "TELM-OWA outperforms the target-only ELM": _make_pairs([TELM_OWA], [TARGET_ELM]),
    "TELM-OWA outperforms the Daumé SVM": _make_pairs([TELM_OWA], [DAUME_SVM]),
}
TIMING_CLAIMS = {
    "The ELMs are faster than all others but 1NN": _make_pairs(
        _list_methods_except("1NN", *_ELMS), _ELMS
    ),
    "TELM-OWA is the slowest ELM": _make_pairs([TELM_OWA], _ELMS[:-1]),
    "SS-ELM is slower than ELM and the DAELMs": _make_pairs(["SS-ELM"], ["ELM", *_DAELMS]),
    "TCA and JDA add to their classifier's time": _SUBSPACE_ABOVE_ORIGINAL,
    "The SVM methods are the slowest": _make_pairs(_SVMS, _list_methods_except(*_SVMS)),
    "JDA is slower than TCA": _JDA_ABOVE_TCA,
}


def _is_increasing(curve: NDArray) -> bool:
    return np.diff(curve).min() > -CURVE_TOLERANCE and curve[-1] - curve[0] > CURVE_TOLERANCE


def _has_interior_peak(curve: NDArray) -> bool:
    return curve.max() - max(curve[0], curve[-1]) > CURVE_TOLERANCE


CURVE_CLAIMS = {
    "Accuracy rises with the labeled fraction": ("fraction", _is_increasing),
    "Accuracy rises with L": ("n_hidden", _is_increasing),
    "Accuracy rises, then falls, with λ": ("source_weight", _has_interior_peak),
    "Accuracy rises, then falls, with γ": ("alignment_weight", _has_interior_peak),
    "Accuracy rises, then falls, with `source_alpha`": ("source_alpha", _has_interior_peak),
}


class _Difference(NamedTuple):
    """The difference between two methods, and the threshold above which it is significant."""

    value: float
    threshold: float
    text: str


def _format_outcome(confirmed_count: int, total_count: int) -> str:
    if confirmed_count == total_count:
        return "**Holds**"
    return (
        f"**Holds in part** ({confirmed_count} of {total_count})"
        if confirmed_count
        else "**Does not hold**"
    )


def _evaluate_pairs(
    pairs: Pairs, measurements: dict, compare: Callable[[str, str], _Difference]
) -> str:
    if not all(name in measurements for pair in pairs for name in pair):
        return NOT_RUN
    differences = [compare(*pair) for pair in pairs]
    if all(abs(difference.value) <= difference.threshold for difference in differences):
        outcome = "**Inconclusive**"
    else:
        outcome = _format_outcome(
            sum(difference.value > difference.threshold for difference in differences),
            len(differences),
        )
    return f"{outcome}: {min(differences).text}"


def evaluate_accuracy_claim(pairs: Pairs, accuracies: dict[str, NDArray]) -> str:
    def compare(higher: str, lower: str) -> _Difference:
        shared_split_count = min(accuracies[name].shape[1] for name in (higher, lower))
        paired_differences = (
            accuracies[higher][:, :shared_split_count] - accuracies[lower][:, :shared_split_count]
        ).mean(axis=0)
        threshold = STANDARD_ERRORS * paired_differences.std(ddof=1) / np.sqrt(shared_split_count)
        return _Difference(
            paired_differences.mean(),
            threshold,
            f"{higher} {paired_differences.mean():+.1f} vs. {lower}",
        )

    return _evaluate_pairs(pairs, accuracies, compare)


def evaluate_time_claim(pairs: Pairs, seconds: dict[str, float]) -> str:
    def compare(slower: str, faster: str) -> _Difference:
        ratio = seconds[slower] / seconds[faster]
        text = f"{slower} takes {ratio:.2f}× the time of {faster}"
        return _Difference(np.log(ratio), np.log(MIN_TIME_RATIO), text)

    return _evaluate_pairs(pairs, seconds, compare)


def evaluate_most_tasks_claim(accuracies: dict[str, NDArray]) -> str:
    if not all(name in accuracies for name in PAPER_METHODS):
        return NOT_RUN
    shared_split_count = min(accuracies[name].shape[1] for name in PAPER_METHODS)
    means = {name: accuracies[name][:, :shared_split_count].mean(axis=1) for name in PAPER_METHODS}
    is_best = means.pop(TELM_OWA) > np.max(list(means.values()), axis=0)
    return f"{_format_outcome(is_best.mean() > 0.5, 1)}: best on {is_best.sum()} of {len(is_best)}"


def evaluate_headline_claim(tuned: dict[str, NDArray]) -> str:
    if TELM_OWA not in tuned:
        return NOT_RUN
    mean = tuned[TELM_OWA].mean()
    outcome = _format_outcome(abs(mean - PAPER_ACCURACY) <= ACCURACY_TOLERANCE, 1)
    return f"{outcome}: {mean:.2f}, a difference of {mean - PAPER_ACCURACY:+.2f}"


def evaluate_curve_claim(
    has_shape: Callable[[NDArray], bool], curves: dict[str, tuple[list[float], NDArray]]
) -> str:
    if not curves:
        return NOT_RUN
    failing_tasks = [task for task, (_, curve) in curves.items() if not has_shape(curve)]
    outcome = _format_outcome(len(curves) - len(failing_tasks), len(curves))
    return f"{outcome}: not on {', '.join(failing_tasks)}" if failing_tasks else outcome
