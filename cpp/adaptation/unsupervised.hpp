// Adaptation to a target without labels.
#pragma once

#include "adaptation/adapt.hpp"

namespace telm {

// Empty if the source's model is to be kept: there are fewer than kMinDriftTestRows rows, or no
// drift is detected.
std::optional<AdaptResult> adapt_unsupervised(const SourceStatistics& source, const Layer& layer,
                                              const Dataset& unlabeled, bool is_classification,
                                              const AdaptOptions& options);

}  // namespace telm
