// The tuned constants of active_learning/, each with its reason.
#pragma once

#include "platform/parallel.hpp"

namespace telm {

// The cost is quadratic in the number of candidates, and more do not improve accuracy.
inline constexpr Index kMaxClassificationCandidates = 512;
inline constexpr Index kMaxRegressionCandidates = 256;
// A row is isolated if its squared distance to the nearest row exceeds this multiple of the median
// between two rows. Its label would say little about the others.
inline constexpr double kIsolationDistanceRatio = 2;
// The terms of the prior covariance, relative to the squared cosine's variance of 1.
inline constexpr double kQueryInterceptVariance = 0.3;
inline constexpr double kQueryTrendVariance = 0.5;
inline constexpr double kQueryNoiseRatio = 0.1;  // over the row's prior variance

}  // namespace telm
