// The tuned constants of graph/, each with its reason.
#pragma once

#include "platform/parallel.hpp"

namespace telm {

inline constexpr Index kMaxGraphRows = 5000;  // the neighbor search is quadratic in the row count
inline constexpr Index kGraphNeighborCount = 10;
// Quantized cosines select this many candidates per row, and float cosines rank them. The excess
// over kGraphNeighborCount absorbs the quantization error.
inline constexpr Index kCandidateNeighborCount = 14;
// affinity = max(cosine, 0)^kAffinityPower, which favors the nearest neighbors.
inline constexpr int kAffinityPower = 3;
// The weight of a row's initial value in each smoothing iteration, which keeps smoothing local.
inline constexpr double kRestartWeight = 0.3;
inline constexpr int kSmoothingIterations = 4;

}  // namespace telm
