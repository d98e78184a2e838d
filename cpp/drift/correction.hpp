// Corrects a drift of the features from labeled rows, by giving the target's layer its own center.
// x is a normalized row. Only sums over rows are needed, so sparse rows stay sparse.
#pragma once

#include <optional>

#include "data/dataset.hpp"
#include "data/scaling.hpp"
#include "source/feature_statistics.hpp"

namespace telm {

// These move the center by the labeled rows' mean of x - E_S[x | y]. Empty if there is no estimate.

// E_S[x | y] is linear in y.
std::optional<Scaling> estimate_regression_offset(const Scaling& scaling,
                                                  const FeatureStatistics& source,
                                                  const Dataset& labeled);

// Each of the m >= 2 source classes with labels gives an offset d_c. Their mean d is shrunk as far
// as they disagree, by the factor 1 - sum_c |d_c - d|^2 / (m (m - 1) |d|^2), if that is positive.
std::optional<Scaling> estimate_classification_offset(const Scaling& scaling,
                                                      const FeatureStatistics& source,
                                                      const Dataset& labeled);

}  // namespace telm
