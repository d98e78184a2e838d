// Removes the rows of an unlabeled target that would be mistaken for drift.
#pragma once

#include "source/standardization.hpp"

namespace telm {

// Drops the rows whose scaled squared norm exceeds kMaxSquaredNormRatio times the median.
Dataset drop_corrupt_rows(const Dataset& rows, const Scaling& scaling);

// The indices of the rows that are not within the source's duplicate radius of an earlier such row.
// Empty if the rows repeat no more than the source's do, or if fewer than kMinDriftTestRows would
// remain, as when a drift saturates the layer. `activations` are standardized: rows x nodes.
std::vector<Index> find_distinct_rows(const SourceStatistics& source,
                                      const PriorStandardization& standardization,
                                      const Matrix& activations);

}  // namespace telm
