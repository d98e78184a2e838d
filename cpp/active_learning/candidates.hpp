// Reduces a pool to the rows that are worth comparing.
#pragma once

#include <span>

#include "data/feature_matrix.hpp"

namespace telm {

// Row indices. Every prefix of each list is a systematic sample of that list.
struct PoolPartition {
  std::vector<Index> labeled;     // distinct
  std::vector<Index> unlabeled;   // distinct, also from the labeled rows
  std::vector<Index> duplicates;  // unlabeled, and equal to a row of the other two lists
};

// Finds duplicates, in one pass, by a one-dimensional projection of the rows times `scale`.
PoolPartition partition_pool(const FeatureMatrix& features, const Row& scale,
                             std::span<const bool> is_labeled);

// The sorted indices of the rows that are not isolated, from their Gram matrix.
std::vector<Index> find_non_isolated_rows(const Matrix& gram);

}  // namespace telm
