// The tuned constants of source/, each with its reason.
#pragma once

#include "platform/parallel.hpp"

namespace telm {

// ---- The source's error, as a fraction of y's variance. It sets the noise in a target's prior.

// Added to the source's error, since a target domain is noisier than its source.
inline constexpr double kNoiseFloor = 0.02;
// The same for a regressor with labels, whose target can be nearly free of noise, as spectra are.
inline constexpr double kRegressionNoiseFloor = 0.005;
// The further error in a new domain, where the source has no groups on which to measure it.
inline constexpr double kUnmeasuredDomainError = 0.3;
// A lower bound on an error that is estimated from training residuals, which are optimistic.
inline constexpr double kMinUnvalidatedError = 0.1;
// A lower bound on y's total variance, which is near 0 if one class dominates the source.
inline constexpr double kMinClassVariance = 0.1;

// ---- Many outputs.

// Each batch computes the hidden outputs and their Gram matrix again, so a batch is large.
inline constexpr Index kMaxBatchOutputs = 1024;

// ---- Feature statistics.

inline constexpr Index kMaxSlopeCount = Index{1} << 22;  // entries of `slopes`: 32 MiB

// ---- The predictive standard deviation.

// A fit without a search measures its error on 1 / kQuickSampleRatio of the rows, to stay fast.
inline constexpr Index kQuickSampleRatio = 8;
inline constexpr Index kMinQuickSampleRows = 64;

// ---- How a target fit amplifies the errors of a source solved in mixed precision. The constants
// come from comparing the two precisions on random problems.

// The largest |output_weights_c| / std(y_c) at which the source's scores in float are accurate
// enough for a target fit.
inline constexpr double kMaxFloatWeightNorm = 30;
// On solve_error times the amplification. That is a worst case: up to this value, the relative
// error of the scores stayed under 1e-4.
inline constexpr double kMaxAmplifiedError = 2e-4;
// Errors in the source's scores are amplified once alpha is below this fraction of the variance.
inline constexpr double kAmplificationOnsetAlpha = 0.01;
// The error is proportional to the amplification up to this value, and to its square above it.
inline constexpr double kMaxLinearAmplification = 3;
// From this amplification up, only a direct solve reproduces the target's model.
inline constexpr double kMaxAmplification = 250;
// Above this ratio of squared norms, the weights are too nearly dependent to determine a basis.
inline constexpr double kMaxBasisCancellation = 1e8;
// The paper's alignment is quadratic in the source's weights, which amplifies their errors by this
// factor, and further in proportion to their condition number above kPaperConditionThreshold.
inline constexpr double kPaperAmplification = 2.5;
inline constexpr double kPaperConditionThreshold = 20;
// The fraction of alignment_weight that it is assumed to add to the precision along the basis.
inline constexpr double kPaperPrecisionFraction = 0.1;

}  // namespace telm
