// Fits a target's model from a source and labeled target rows.
#pragma once

#include "adaptation/problem.hpp"

namespace telm {

// The target's classes are the source's, followed by any new ones.
AdaptResult adapt(const SourceStatistics& source, const Layer& layer, const Dataset& labeled,
                  const std::optional<Dataset>& unlabeled, const AdaptOptions& options);

}  // namespace telm
