// Tuned constants of the hidden layer.
#pragma once

#include "kernels/strided.hpp"

namespace telm {

// Bounds on the Hadamard transform's length. A shorter one has too few distinct outputs, and one
// longer than max(kMaxTransformLengthPerNode * node_count, kMaxSmallLayerTransformLength) only
// costs time.
inline constexpr Index kMinTransformLength = 64;
inline constexpr Index kMaxTransformLengthPerNode = 4;
inline constexpr Index kMaxSmallLayerTransformLength = 512;

// The transforms take about 30 operations per node, so with at most this many features a product
// with the explicit W is faster.
inline constexpr Index kMaxExplicitWeightFeatures = 24;

// An activation's float error is slope * (its input's error) + (the error of evaluating it). These
// are typical slopes and root mean square evaluation errors.
inline constexpr double kTypicalSigmoidSlope = 0.16;
inline constexpr double kTypicalTanhSlope = 0.6;
inline constexpr double kTypicalReluSlope = 0.8;
inline constexpr double kSigmoidEvaluationError = 2.5e-8;
inline constexpr double kTanhEvaluationError = 6e-8;

// The typical magnitude of a sigmoid or tanh output.
inline constexpr double kBoundedActivationScale = 0.7;

}  // namespace telm
