// Corrects a drift of the features by matching each column's mean and variance to the source's.
// Only sums over rows are needed, so sparse rows stay sparse.
#pragma once

#include "data/dataset.hpp"
#include "data/scaling.hpp"
#include "source/feature_statistics.hpp"

namespace telm {

// A gain is a factor on a column's scale.
struct MomentCorrection {
  Row mean_shift;          // the target's mean of the normalized rows minus the source's
  Row moderate_log_gains;  // shrunk toward 0 as far as sampling error explains them
  Row extreme_log_gains;   // beyond kExtremeLogGain, as after a change of unit; 0 elsewhere

  [[nodiscard]] bool has_extreme_gain() const { return !extreme_log_gains.isZero(0); }
};

// From the rows of all the datasets, unweighted, with the source's rule for outliers. With
// a = ln(std_S / std_T) for each column, the extreme part is the median column's a, if it exceeds
// kExtremeLogGain in magnitude, and then what remains of any a below -kExtremeLogGain. The rest m
// is multiplied by mean(m^2) / (mean(m^2) + kSamplingLogScaleRms^2).
MomentCorrection estimate_moment_correction(const Scaling& scaling, const FeatureStatistics& source,
                                            std::span<const Dataset> datasets);

// Whether a large gain comes from rows that barely vary, and not from a smaller unit. A unit also
// scales the mean, so that the gain would bring it back to the magnitude of the source's rows.
bool is_single_operating_point(const Scaling& scaling, const FeatureStatistics& source,
                               const MomentCorrection& correction);

// The part of `shift` that a new class distribution can explain: its projection, in the scaled
// features, on the differences between the source's class means. Zero if those are unknown.
Row project_on_class_means(const Scaling& scaling, const FeatureStatistics& source,
                           const Row& shift);

// The scaling with `fraction` of the mean shift and of the moderate log gains. A correction with an
// extreme gain is applied in full, since a part of a change of unit corrects nothing.
Scaling apply_moment_correction(const Scaling& scaling, const FeatureStatistics& source,
                                const MomentCorrection& correction, double fraction);

}  // namespace telm
