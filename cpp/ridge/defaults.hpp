// Tuned constants of the ridge solver.
#pragma once

#include "kernels/strided.hpp"

namespace telm {

// A task that reads rows takes enough to reuse the layer's weights, and few enough to stay in
// cache.
inline constexpr Index kMinRowsPerReadTask = 4;
inline constexpr Index kMaxRowsPerReadTask = 48;

// ---- Tolerances. Errors are root mean squares, relative to the scores. The largest error relative
// to the largest score is about twice that, and the guarantee of 1e-4 also covers float prediction.

inline constexpr double kTruncationTolerance = 1.5e-5;  // for stopping conjugate gradients
inline constexpr double kRoundingTolerance = 1.5e-5;    // for having rounded H to float
// For an error times the caller's error_amplification. Larger, because that factor is a worst case.
inline constexpr double kAmplifiedTolerance = 5e-5;
// A smaller tolerance is left to the direct solve.
inline constexpr double kMinIterativeTolerance = 1e-10;

// ---- Preconditions of mixed precision.

// The float error of the features, relative to their root mean square about the shift.
inline constexpr double kMaxRelativeFeatureError = 1e-4;
// The mean diagonal entry of the Gram matrix. Within these bounds its square is a normal float.
inline constexpr double kMinGramDiagonal = 1e-15;
inline constexpr double kMaxGramDiagonal = 1e15;
// |M - A| |A^-1|. The preconditioner M also measures the remaining error, which requires that it be
// close to A in every direction.
inline constexpr double kMaxPreconditionerError = 0.4;

// The sample from which the shift and the float error are estimated: about 2% of the rows, within
// bounds that keep it representative and cheap.
inline constexpr Index kRowsPerSolverSampleRow = 48;
inline constexpr Index kMinSolverSampleRows = 8;
inline constexpr Index kMaxSolverSampleRows = 48;

// ---- The cost model, in flops per entry of H.

inline constexpr double kRowPassCost = 15;  // the memory traffic of an iteration, or of quantizing
inline constexpr double kRowPassCostPerVector = 2.2;    // an iteration's two products
inline constexpr double kRelativeFactorPassCost = 0.7;  // of an entry of the factor, against H's
// The smallest eigenvalue is assumed to be this fraction of a random matrix's. An overestimate only
// costs iterations.
inline constexpr double kMinEigenvalueFraction = 1e-3;
// The largest magnitude in a quantized chunk, relative to the root mean square, is about this.
inline constexpr double kQuantizedRangeOverRms = 2.5;
// Quantization adds a bias to the diagonal, which must leave room below kMaxPreconditionerError.
inline constexpr double kMaxQuantizationBiasOverAlpha = 0.25;

// ---- Conjugate gradients.

// With a factor of the whole Gram matrix, slower convergence means that the factor is inaccurate.
inline constexpr int kMaxSolverIterations = 14;
inline constexpr double kMinConvergenceRate = 0.5;  // iteration k must reach an error below rate^k
// Below this error, the last correction may be applied without a pass over the rows to verify it.
inline constexpr double kMaxUnverifiedError = 40 * kTruncationTolerance;
// That correction is assumed to multiply the error by the last iteration's factor times this
// margin, and by no less than the minimum.
inline constexpr double kContractionMargin = 2.5;
inline constexpr double kMinContraction = 0.01;

// ---- The error model.

// The relative error of storing an entry of H in float and multiplying by it.
inline constexpr double kFloatProductError = 2.5e-7;
// A float factor's error, relative to the mean diagonal entry times sqrt(system size).
inline constexpr double kFloatFactorError = 1e-7;
// A new row's entries are modeled as this many standard deviations from the mean, because a drifted
// row can be far away and linear nodes do not saturate.
inline constexpr double kNewRowStddevs = 10;
// The dual form's last solution is m minus a nearly equal vector, and carries this fraction of
// |m|^2 as rounding error variance. Measured on random problems.
inline constexpr double kDualMeanErrorFraction = 0.2;
// Once the trace left to factor is below this multiple of alpha, quantizing the factor's updates
// adds little to the error of an 8-bit Gram matrix.
inline constexpr double kMaxQuantizedTraceOverAlpha = 1e5;

}  // namespace telm
