// Tuned constants of the input scalings.
#pragma once

#include "kernels/strided.hpp"

namespace telm {

// Dense rows are converted to double in batches of at most this many rows and values, which bounds
// the memory for very wide matrices.
inline constexpr Index kMaxDenseBatchRows = 64;
inline constexpr Index kMaxDenseBatchValues = Index{1} << 19;

// A feature is almost constant if its mean is within this many standard deviations of its minimum
// or maximum.
inline constexpr double kAlmostConstantStddevs = 0.5;
// The smallest divisor of a 0/1 feature, so that a rare 1 is scaled to at most 4.
inline constexpr double kMinIndicatorStddev = 0.25;

// A feature with all its values within this many standard deviations of its mean has no outliers.
inline constexpr double kOutlierScreeningStddevs = 4.4;
// Trimming drops 1 / kTrimmedTailDivisor of the values at each end, which leaves the central 90%.
inline constexpr Index kTrimmedTailDivisor = 20;
// The range of the central 90% of a normal distribution, in standard deviations.
inline constexpr double kTrimmedRangeStddevs = 3.3;
// The trimmed estimate is used if the outliers multiply the standard deviation by more than this.
inline constexpr double kMaxStddevInflation = 3;

}  // namespace telm
