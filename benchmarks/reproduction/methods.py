"""Every method of the comparison, in each configuration, with its parameter grid."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from numpy.typing import NDArray

from benchmarks.reproduction import baselines, elms
from benchmarks.reproduction.subspaces import (
    compute_jda_features,
    compute_tca_features,
    get_normalized_features,
)
from telm_owa import DAELMSClassifier, DAELMTClassifier, SSELMClassifier, TELMOWAClassifier

TUNED, DEFAULTS, UNLABELED = CONFIGURATIONS = ("tuned", "defaults", "unlabeled")
CONFIGURATION_TITLES = {
    TUNED: "Tuned on test labels",
    DEFAULTS: "Defaults",
    UNLABELED: "Defaults with unlabeled rows",
}
TELM_OWA, TARGET_ELM, DAUME_SVM = "TELM-OWA", "Target ELM", "Daumé SVM"

type Predictor = Callable[..., NDArray]
type Grid = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Method:
    name: str
    configuration: str
    predict: Predictor
    grid: Grid = field(default_factory=dict)
    max_split_count: int | None = None
    predict_in_search: Predictor | None = None


def list_powers_of_ten(min_exponent: int, max_exponent: int) -> tuple[float, ...]:
    return tuple(10.0**exponent for exponent in range(min_exponent, max_exponent + 1))


def _define_baseline(
    name: str, untuned_configuration: str, predict: Predictor, grid: Grid
) -> list[Method]:
    return [
        Method(name, TUNED, predict, grid),
        Method(name, untuned_configuration, predict),
    ]


def _define_elm(
    name: str,
    untuned_configuration: str,
    predict: Predictor,
    grid: Grid,
    max_split_count: int | None = None,
    predict_in_search: Predictor | None = None,
) -> list[Method]:
    method = partial(Method, name, max_split_count=max_split_count)
    return [
        method(TUNED, partial(predict, classic=True), grid, predict_in_search=predict_in_search),
        method(untuned_configuration, partial(predict, classic=False)),
    ]


_SVM_GRID = {"C": list_powers_of_ten(-1, 2)}
_SUBSPACE_GRID = {"dimension": (30, 100), "alpha": list_powers_of_ten(-2, 1)}
_predict_telm_owa = partial(elms.predict_transfer_elm, TELMOWAClassifier)

METHODS = (
    *_define_baseline("1NN", DEFAULTS, partial(baselines.predict_1nn, get_normalized_features), {}),
    *_define_baseline(
        "SVM", DEFAULTS, partial(baselines.predict_linear_svm, get_normalized_features), _SVM_GRID
    ),
    *_define_elm("ELM", DEFAULTS, elms.predict_pooled_elm, {"alpha": list_powers_of_ten(-1, 2)}),
    *_define_elm(
        TARGET_ELM, DEFAULTS, elms.predict_target_elm, {"alpha": list_powers_of_ten(-1, 2)}
    ),
    *_define_elm(
        "SS-ELM",
        UNLABELED,
        partial(
            elms.predict_transfer_elm, SSELMClassifier, unlabeled=True, class_weight="balanced"
        ),
        {"alpha": list_powers_of_ten(0, 2), "graph_weight": list_powers_of_ten(-2, 0)},
        max_split_count=5,
    ),
    *_define_baseline(
        "TCA+1NN", UNLABELED, partial(baselines.predict_1nn, compute_tca_features), _SUBSPACE_GRID
    ),
    *_define_baseline(
        "TCA+SVM",
        UNLABELED,
        partial(baselines.predict_linear_svm, compute_tca_features),
        _SUBSPACE_GRID | _SVM_GRID,
    ),
    *_define_baseline(
        "JDA+1NN", UNLABELED, partial(baselines.predict_1nn, compute_jda_features), _SUBSPACE_GRID
    ),
    *_define_baseline(
        "JDA+SVM",
        UNLABELED,
        partial(baselines.predict_linear_svm, compute_jda_features),
        _SUBSPACE_GRID | _SVM_GRID,
    ),
    *_define_baseline(
        "ARRLS",
        UNLABELED,
        baselines.predict_arrls,
        {
            "alpha": list_powers_of_ten(-1, 1),
            "mmd_weight": list_powers_of_ten(0, 1),
            "graph_weight": list_powers_of_ten(-1, 1),
        },
    ),
    *_define_baseline(
        DAUME_SVM,
        DEFAULTS,
        baselines.predict_daume_svm,
        {"gamma": (0.25, 0.5, 1.0), "C": list_powers_of_ten(0, 1)},
    ),
    *_define_elm(
        "DAELM-S",
        DEFAULTS,
        partial(elms.predict_transfer_elm, DAELMSClassifier),
        {"alpha": list_powers_of_ten(-1, 1), "source_weight": list_powers_of_ten(-3, 1)},
    ),
    *_define_elm(
        "DAELM-T",
        UNLABELED,
        partial(elms.predict_transfer_elm, DAELMTClassifier, unlabeled=True),
        {
            "source_alpha": list_powers_of_ten(0, 1),
            "alpha": list_powers_of_ten(-1, 1),
            "unlabeled_weight": list_powers_of_ten(-2, 0),
        },
        max_split_count=10,
    ),
    *_define_elm(
        TELM_OWA,
        DEFAULTS,
        _predict_telm_owa,
        {
            "source_alpha": list_powers_of_ten(-1, 2),
            "alpha": list_powers_of_ten(-1, 1),
            "source_weight": list_powers_of_ten(-3, 2),
            "alignment_weight": list_powers_of_ten(-2, 2),
        },
        predict_in_search=elms.predict_classic_telm_owa_cached,
    ),
    Method(TELM_OWA, UNLABELED, partial(_predict_telm_owa, classic=False, unlabeled=True)),
)
METHOD_NAMES = tuple(dict.fromkeys(method.name for method in METHODS))
