// The tuned constants of drift/, each with its reason.
#pragma once

#include "platform/parallel.hpp"

namespace telm {

// ---- Moment matching.

// Over the median standard deviation. It bounds the scale factor of a nearly constant feature.
inline constexpr double kRelativeStdFloor = 0.3;
// The rms of the log scale factors that sampling alone gives, with no drift.
inline constexpr double kSamplingLogScaleRms = 0.25;
// A standard deviation that changes by more than exp(1.5) = 4.5 times indicates another unit.
inline constexpr double kExtremeLogGain = 1.5;
inline constexpr Index kMaxTrimmingRows = 256;  // bounds the cost of sorting each column

// ---- The drift test.

inline constexpr Index kMinDriftTestRows = 16;  // fewer cannot separate drift from sampling error
// The squared shift of the mean must exceed this multiple of its sampling variance, plus the
// tolerance times the rows' variance. Regression's is larger, since E[h | y] is not linear in y.
inline constexpr double kSamplingVarianceMultiple = 8;
inline constexpr double kClassificationDriftTolerance = 0.02;
inline constexpr double kRegressionDriftTolerance = 0.3;
// If the covariances with y span every hidden node, the projection leaves only rounding error.
inline constexpr double kMinProjectedVariance = 1e-10;

// ---- Representative rows.

// A row at 10 times the median distance from the source's center holds a corrupt value.
inline constexpr double kMaxSquaredNormRatio = 100;
// Below this fraction of the distinct rows that the source has, the repeated rows are an idle
// state.
inline constexpr double kMinRelativeDistinctCount = 0.9;
inline constexpr double kMinDuplicateRadius = 1e-12;  // above the rounding error of a distance

}  // namespace telm
