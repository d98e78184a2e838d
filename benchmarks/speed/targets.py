"""The speed targets, as ratios of a baseline's time to the library's."""

from collections.abc import Mapping
from statistics import geometric_mean
from typing import Any, NamedTuple

from benchmarks.speed.implementations import (
    ALL_DEFAULTS,
    DEFAULT_WEIGHTS,
    DOUBLE,
    LIBRARY,
    MIXED,
    NO_VNNI,
    TUNED_F32,
    TUNED_F64,
)


class SpeedTarget(NamedTuple):
    operation: str
    suite: str
    implementation: str
    baseline: str
    min_mean_ratio: float  # bounds the geometric mean over the cases
    min_ratio: float = 1.0  # bounds every case
    skips_small: bool = False

    def compute_ratios(self, results: Mapping[str, Any]) -> dict[str, float]:
        entry = results.get(self.suite, {})
        seconds = entry.get("seconds", entry)  # the AVX2 suite stores its setup beside the times
        return {
            case: times[self.baseline] / times[self.implementation]
            for case, times in seconds.items()
            if self.implementation in times and not (self.skips_small and case.endswith("small"))
        }

    def is_met(self, ratios: Mapping[str, float]) -> bool:
        values = ratios.values()
        return geometric_mean(values) >= self.min_mean_ratio and min(values) >= self.min_ratio


TARGETS = (
    SpeedTarget("fit, double, same W", "fit", DOUBLE, TUNED_F64, 1.2),
    SpeedTarget("fit, same W", "fit", MIXED, TUNED_F64, 3),
    SpeedTarget("fit, same W", "fit", MIXED, TUNED_F32, 1.5),
    SpeedTarget("fit, default weights", "fit", DEFAULT_WEIGHTS, TUNED_F64, 4.5),
    SpeedTarget("fit, default weights", "fit", DEFAULT_WEIGHTS, TUNED_F32, 2.2),
    SpeedTarget(
        "fit with the search, against a fixed fit",
        "fit",
        ALL_DEFAULTS,
        TUNED_F64,
        1,
        skips_small=True,
    ),
    SpeedTarget("default adapt, against a refit", "adapt", DEFAULT_WEIGHTS, TUNED_F64, 50, 50),
    SpeedTarget("predict", "predict", DEFAULT_WEIGHTS, TUNED_F64, 5, 5),
    SpeedTarget("predict", "predict", DEFAULT_WEIGHTS, TUNED_F32, 2.5, 2.5),
    SpeedTarget("kernels, float64", "kernels", f"{LIBRARY} f64", TUNED_F64, 1.2, 0.9),
    SpeedTarget("kernels, float32", "kernels", f"{LIBRARY} f32", TUNED_F32, 1.2, 0.9),
)
AVX2_TARGETS = (
    SpeedTarget("AVX2 with VNNI", "avx2", DEFAULT_WEIGHTS, TUNED_F64, 1, 0),
    SpeedTarget("AVX2 with VNNI", "avx2", DEFAULT_WEIGHTS, TUNED_F32, 1.6, 0),
    SpeedTarget("AVX2 without VNNI", "avx2", NO_VNNI, TUNED_F64, 1, 0),
    SpeedTarget("AVX2 without VNNI", "avx2", NO_VNNI, TUNED_F32, 1, 0),
)


def find_missed_targets(results: Mapping[str, Any]) -> list[SpeedTarget]:
    return [
        target
        for target in TARGETS + AVX2_TARGETS
        if (ratios := target.compute_ratios(results)) and not target.is_met(ratios)
    ]
