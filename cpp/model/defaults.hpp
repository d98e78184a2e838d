// The tuned constants of model/, each with its reason.
#pragma once

#include <array>

#include "platform/parallel.hpp"

namespace telm {

// ---- Prediction in mixed precision.

// On the standard deviation of a score's relative error: 3.5 of them make half of the documented
// tolerance of 1e-4.
inline constexpr double kScoreTolerance = 5e-5 / 3.5;
// The rounding error of float activations at best. If the output weights amplify even that beyond
// kScoreTolerance, the float pass is skipped.
inline constexpr double kMinActivationError = 5e-8;

// ---- The predictive standard deviation.

// Leave-one-out errors are optimistic, since the same labels selected the layer and the prior.
inline constexpr double kVarianceInflation = 1.2;
// A row is in-distribution while its squared norms are within this factor of the reference norms.
inline constexpr double kMaxInDistributionNormRatio = 3;

// ---- The softmax temperature T, for C classes. The coefficients minimize the calibration error
// over the benchmark's tasks.

// {a, b} in 1 / T = a + b ln(C), the typical temperature.
inline constexpr std::array kInverseTemperatureCoefficients{1.2, 1.7};

// Without leave-one-out scores, the typical 1 / T is multiplied by kConfidenceOffset - (1 - R^2),
// clamped to this range, so that a worse fit gives flatter probabilities.
inline constexpr double kConfidenceOffset = 1.15;
inline constexpr double kMinConfidence = 0.6;
inline constexpr double kMaxConfidence = 1.1;

// A fitted temperature stays within this factor of the typical one. The factor is smaller below
// kMinCalibrationRowsPerClass, since few rows are often all classified correctly by chance.
inline constexpr double kMaxTemperatureRatio = 4;
inline constexpr double kSmallSampleMaxTemperatureRatio = 1.5;
inline constexpr Index kMinCalibrationRowsPerClass = 10;
inline constexpr int kTemperatureBisectionSteps = 10;  // resolves ln(T) to ln(16) / 2^10 = 0.003

// For a target domain, ln(T) has a normal prior. These are {a, b, c} in its mean,
// a + b ln(1 + ln(C)) + c f, where f is the fraction of the classes that have labels.
inline constexpr std::array kLogTemperaturePriorCoefficients{2.2, -2.3, -1.15};
inline constexpr double kLogTemperaturePriorStd = 0.25;
// The quadrature grid of its posterior, with a step of 0.2: less than kLogTemperaturePriorStd.
inline constexpr double kMinLogTemperature = -5;
inline constexpr double kMaxLogTemperature = 2;
inline constexpr Index kLogTemperatureGridSize = 36;

}  // namespace telm
