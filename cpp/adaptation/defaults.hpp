// The tuned constants of adaptation/, each with its reason.
// source/gp/prior.hpp defines the symbols.
#pragma once

#include "source/gp/defaults.hpp"

namespace telm {

// ---- The source scale rho of a classifier.

// The marginal likelihood rewards scores near -1 and +1, as the source's are, more than scores that
// classify well. So rho is reduced by up to this fraction, and by half of it at this many labels.
inline constexpr double kMaxSourceScaleReduction = 0.4;
inline constexpr double kHalfReductionLabelCount = 10;

// ---- The probability of no change.

// The squared distance in u at which the source's errors at two rows have a correlation of 1 / e.
inline constexpr double kErrorCorrelationWidth = 0.5;
// The prior mean of the source's relative excess error in a target, and its weight in rows.
inline constexpr double kPriorExcessError = 0.3;
inline constexpr double kExcessErrorPriorRows = 2;
// Labels of a single class still count this much, since they can show a large drift.
inline constexpr double kMinBoundaryCoverage = 0.02;
inline constexpr double kMinBesselDivisor = 1e-6;  // below it, one row has all the weight
// Many labels are rarely from one visit, and the effective row count of few features is bounded.
// So the allowances for correlated errors fade around this many labels.
inline constexpr Index kLargeSampleRows = 128;

inline double compute_large_sample_factor(Index label_count) {
  const double ratio = double(label_count) / double(kLargeSampleRows);
  return 1 + ratio * ratio;
}

// ---- Outliers.

// In standard deviations. A lower threshold costs accuracy on clean rows.
inline constexpr double kOutlierThreshold = 4;
// If more than one row in this many disagrees with the source, the domain has changed.
inline constexpr Index kMinRowsPerOutlier = 4;
// v_f, v_u and v_z of the outlier test: too small to interpolate an outlier.
inline constexpr double kOutlierKernelVariance = 0.03;
inline constexpr double kMinRelativeSampleWeight = 1e-200;  // keeps sigma^2 / weight finite

// A suspected outlier is part of a pattern if most of its nearest rows have a residual within this
// fraction of its own residual's norm.
inline constexpr double kSimilarResidualRatio = 0.5;
inline constexpr Index kPatternNeighborCount = 3;
// These bound the memory of that search: the rows that are compared, and the nodes of a distance.
inline constexpr Index kMaxPatternRows = 4096;
inline constexpr Index kMaxPatternNodes = 128;

// ---- Corrections of X and y.

// Low, since moment matching mistakes a new class distribution for drift.
inline constexpr double kClassificationMatchingLogPrior = -6;
// Of a change of unit or a large offset, whose size is fitted to the same labels.
inline constexpr double kUnitChangeLogPrior = -4;
// Of the standardized y. Labels that vary less are replicates, whose features vary little in any
// unit.
inline constexpr double kMinRepresentativeVariance = 0.2;
// The prior's intercept and score variances cover a smaller shift and gain of the standardized y.
inline constexpr double kMinOutputShift = 3;
inline constexpr double kMinOutputGain = 3;
// A ratio of standard deviations is a gain only if y follows f, which any two rows do or oppose.
inline constexpr double kMinOutputGainCorrelation = 0.7;
inline constexpr Index kMinOutputGainRows = 3;

// ---- Pseudo-observations.

// The position between the target's mean (0) and the class's mean in the source (1).
inline constexpr double kPseudoObservationPosition = 0.5;
// For a class without labels: a factor on the weight that its source proportion implies.
inline constexpr double kUnlabeledClassWeightFactor = 1.5;
inline constexpr double kMinClassProportion = 1e-12;  // below it, the source lacks the class
inline constexpr Index kMaxTargetMeanRows = 1024;     // bounds the cost of the target's mean
// The source contributes nothing to a new class's score, so its distance from -1 is scaled up.
inline constexpr double kNewClassScoreScale = 1.25;
// The centroid of m rows has the weight kMaxCentroidWeight m / (m + kHalfCentroidWeightRows).
inline constexpr double kMaxCentroidWeight = 5;
inline constexpr double kHalfCentroidWeightRows = 5;
inline constexpr int kPseudoLabelIterations = 2;
// Classes within this of a row's highest score divide the row, so that the model is continuous in
// the scores and insensitive to their rounding.
inline constexpr double kScoreTieTolerance = 0.02;

// ---- Label propagation.

// Fewer labeled rows are denoised only in part, since one bad neighborhood could eliminate a class.
inline constexpr double kFullDenoisingLabelCount = 20;
// Rayleigh quotients of the scores on the graph. Below the first, neighbors mostly disagree, as in
// sparse text, and the graph is ignored. From the second, it has its full weight.
inline constexpr double kMinGraphSmoothness = 0.45;
inline constexpr double kFullGraphSmoothness = 0.7;
// The ridge regression that distills the propagation into the weights. Its cost is cubic in rows.
inline constexpr Index kDistillationRows = 1500;
inline constexpr double kDistillationAlpha = 0.2;

// ---- Classification without labels.

// The odds that a drift has harmed the model are (ratio / kHalfChangeRatio)^kChangeOddsExponent. On
// the benchmarks, correction loses accuracy below a ratio of 1.3, and mostly gains above 2.
inline constexpr double kHalfChangeRatio = 1.5;
inline constexpr double kChangeOddsExponent = 6;
// The squared shift of the mean that a new class distribution typically gives, over the variance.
inline constexpr double kClassShiftVariance = 0.15;

// ---- Regression without labels.

// Limits on Var_T(scores) / Var_S(scores). Below the first, the target covers only a part of y's
// range. Above the second, the excess is drift, and the weights are shrunk.
inline constexpr double kMinScoreVarianceRatio = 0.4;
inline constexpr double kMaxScoreVarianceRatio = 2;
// A shift of the mean prediction by 2 standard deviations of the groups' means is half corrected.
inline constexpr double kGroupMeanVarianceMultiple = 4;
// y's mean is assumed to move by at most 3 of its standard deviations.
inline constexpr double kMaxSquaredShiftOfY = 9;

// ---- Predictive uncertainty.

// The variance of the error that correlated rows share, over the source's error.
inline constexpr double kSharedErrorRatio = 1.67;

// ---- The objective at one point.

// If alignment_weight is given, a selected alpha is at least the prior's alpha + gamma over this.
inline constexpr double kMaxAlphaDivisor = 10;
// The intercept's variance over a row's, which approximates an unpenalized intercept.
inline constexpr double kFlatInterceptVarianceRatio = 1e3;
// alpha / (alpha + gamma) on the basis. It bounds the whitening factor at 1e5, which float64 holds.
inline constexpr double kMinBasisAlphaFraction = 1e-10;
inline constexpr int kPowerIterations = 30;  // the eigenvalue only scales a selected source_weight

// ---- Rounding errors.

// A relative increase of the diagonal, which exceeds the rounding error of the matrix's products.
inline constexpr double kPrecisionJitter = 1e-14;
// The range of the jitter, over the largest entry, if a precision matrix is still indefinite. Only
// a matrix that is not finite exceeds it.
inline constexpr double kMinFallbackJitter = 1e-15;
inline constexpr double kMaxFallbackJitter = 1e3;
inline constexpr double kMinSquaredAlignmentNorm = 1e-280;  // it is a divisor
// Iterative refinement cannot compensate for a larger amplification of float32's errors.
inline constexpr double kMaxMixedErrorAmplification = 20;
// Safety factors on the estimated error amplification of a fit that cancels its prior mean.
inline constexpr double kGpCancellationSafetyFactor = 4;
inline constexpr double kObjectiveCancellationSafetyFactor = 2;

}  // namespace telm
