// The tuned constants of the dense linear algebra.
#pragma once

#include "platform/execution.hpp"

namespace telm {

// A Gram matrix in double cannot resolve a smaller fraction of a vector's norm.
inline constexpr double kRankTolerance = 1e-6;
// Whitening defers the updates from this many pivots, to apply them as one matrix product.
inline constexpr Index kWhiteningBatchSize = 32;

// The rows in one task of a memory-bound loop: enough to amortize the task's dispatch.
inline constexpr Index kCopyTaskRows = 64;
inline constexpr Index kCheckedCopyTaskRows = 16;  // they are read again while still in cache
inline constexpr Index kDotTaskRows = 48;

}  // namespace telm
