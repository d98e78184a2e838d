// Lists of row indices.
#pragma once

#include <span>
#include <vector>

#include "platform/parallel.hpp"

namespace telm {

using RowIndices = std::span<const Index>;

std::vector<Index> make_index_range(Index first, Index count);

// min(row_count, max_count) indices, one from each of as many equal strata of [0, row_count). The
// offsets within the strata are a golden ratio sequence, to avoid aliasing with periodic data.
std::vector<Index> sample_stratified_indices(Index row_count, Index max_count);

}  // namespace telm
