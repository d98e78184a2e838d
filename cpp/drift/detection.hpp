// Measures a drift of the features, without labels.
#pragma once

#include "source/standardization.hpp"

namespace telm {

// A new distribution of y moves the mean of the hidden outputs h only within the span of the
// vectors Cov_S(h, y_c), so the measure projects that span out. mu and s^2 are the mean and the
// total variance of the m projected rows, and m_S is the source's effective sample size.
struct DriftMeasure {
  double ratio;           // |mu|^2 / s^2
  double sampling_bound;  // kSamplingVarianceMultiple (1/m + 1/m_S)

  [[nodiscard]] bool exceeds(double tolerance) const { return ratio > tolerance + sampling_bound; }
};

// `activations` are the target's standardized hidden outputs: m x nodes.
DriftMeasure measure_drift(const SourceStatistics& source,
                           const PriorStandardization& standardization, const Matrix& activations);

}  // namespace telm
