// The tuned constants of selection/, each with its reason.
#pragma once

#include <array>

#include "platform/parallel.hpp"

namespace telm {

// ---- Subsampling. The cost of a search is cubic in its row count.

inline constexpr Index kMaxScalingRows = 8192;    // for the columns' means and standard deviations
inline constexpr Index kScalingSearchRows = 256;  // for comparing scalings and gains
inline constexpr Index kSearchRows = 512;         // for the linear ratio and alpha
// Classes contribute this many rows per round, so that a held-out row's class stays in the fit.
inline constexpr Index kRowsPerClassRound = 8;
// The rows added to the scaling sample for each class that a uniform sample would nearly miss.
inline constexpr Index kRareClassRows = 32;
// The largest 1 / kRowsPerCappedWeight of the sample weights are capped, so that no row dominates.
inline constexpr Index kRowsPerCappedWeight = 16;

// ---- Duplicates.

// Rows are near if their squared distance is within kDuplicateRatio times the median squared
// distance to the neighbor of this rank, which lies beyond a row's copies. Near rows are duplicates
// if the squared difference of y is also within kDuplicateRatio times its variance.
inline constexpr Index kDuplicateNeighborRank = 16;
inline constexpr double kDuplicateRatio = 0.02;
// With one or two features, independent rows are often that near. So the ball of near rows has at
// most this fraction of the volume of the ball that reaches the neighbor.
inline constexpr double kMaxDuplicateVolumeRatio = 1.0 / 256;
// Distances and their median are estimated on a few dimensions and rows, to stay fast.
inline constexpr Index kDuplicateProjectionCount = 8;
inline constexpr Index kDuplicateRadiusNodes = 32;
inline constexpr Index kDuplicateProbeRows = 24;
inline constexpr double kMinMergedFraction = 0.1;  // fewer duplicates hardly affect the search
// Few distinct rows with many copies indicate discrete features. New rows will then repeat them,
// which is the case that leave-one-out measures, so they are not merged.
inline constexpr Index kMinDistinctRows = 24;
inline constexpr Index kMaxRowsPerDistinctRow = 8;

// ---- Groups.

// The subsample has this many groups, or more if they are too small to supply kSearchRows rows. A
// group needs several rows to separate its offset from the error within it.
inline constexpr Index kSearchGroupCount = 24;
// The line search across groups starts from the best of these and the leave-one-out value.
inline constexpr std::array kInitialGroupLog10Alphas{-1.0, 1.0};

// ---- The search for alpha. log10_alpha is relative to the activations' total variance.

inline constexpr double kMinLog10Alpha = -8;  // below this, rounding errors dominate
inline constexpr double kMaxLog10Alpha = 2;   // above this, the model is nearly constant
// A fixed alpha is evaluated with |log10_alpha| clamped to this, which keeps the system solvable.
inline constexpr double kMaxAbsFixedLog10Alpha = 14;
// From this value up, float changes the selected alpha by a relative error under 1e-3.
inline constexpr double kMinFloatLog10Alpha = -3;
// The results of a search in float are rounded to multiples of 1 / kLog10GridResolution in log10.
// They then rarely depend on the last bits, which differ between processors and input formats.
inline constexpr double kLog10GridResolution = 64;
// A coarse line search from these points precedes the one with a step of 1.
inline constexpr std::array kInitialLog10Alphas{-3.0, -1.0};
inline constexpr double kCoarseLog10AlphaStep = 2;
// Where leave-one-out is degenerate, as with one row per class: small enough to fit those rows.
inline constexpr double kFallbackLog10Alpha = -3;
// The relative decrease in error that a tenfold smaller alpha must achieve. Of two fits with equal
// error on the source, the smoother transfers better.
inline constexpr double kSmallAlphaPenalty = 0.01;
// Added to the error as a fraction of y's variance, so that smaller errors compare as equal. In
// regression, this keeps alpha large enough for float; in classification, it keeps a few borderline
// rows from determining the result.
inline constexpr double kRegressionErrorFloor = 1e-4;
inline constexpr double kClassificationErrorFloor = 0.1;
// Classification uses the Brier score, since squared error rewards fit that changes no decision.
// Mixing in squared error with this weight keeps the scores near -1 and +1.
inline constexpr double kSquaredErrorWeight = 0.25;
// The Brier score is minimized over inverse temperatures from 1 to this, in factors of sqrt(2).
inline constexpr double kMaxBrierInverseTemperature = 32;
// Times the explained fraction of the variance, added to log10_alpha in classification. Separable
// classes fit equally well with any small alpha, but the smallest give models whose accuracy after
// a drift varies with the seed.
inline constexpr double kSeparableLog10AlphaOffset = 1;

// ---- The layer of scaling="auto".

inline constexpr Index kScalingSearchNodes = 256;  // of the projection that approximates x . x'
// The linear ratios to compare: nearly nonlinear, mixed, and nearly linear.
inline constexpr std::array kLinearRatios{1e-2, 1e1, 1e4};
// From this node count up, at most half of the nodes are linear. A smaller layer needs three
// quarters of its nodes for the nonlinear part.
inline constexpr Index kLargeLayerNodeCount = 1024;
// Selection penalties multiply a candidate's error. "standard" loses no information, so it has
// none, and is selected where the labels do not separate the candidates.
inline constexpr double kNonstandardScalingPenalty = 1.1;
// For classification of counts or intensities, "hellinger" transfers better than its error on the
// source indicates. Such data has at least kMinHistogramFeatures columns, most of them of one sign.
inline constexpr double kHistogramHellingerPenalty = 1 / 1.2;
inline constexpr Index kMinHistogramFeatures = 64;
// With very few features, the function may vary faster than nodes of the default gain can fit.
inline constexpr Index kMaxGainSearchFeatures = 4;
inline constexpr std::array kGainMultipliers{4.0, 16.0, 64.0};
inline constexpr double kGainStepPenalty = 1.25;  // compounded for each entry of kGainMultipliers

}  // namespace telm
