// Duplicates among the search's rows. Leave-one-out predicts a row from its copy, and so selects a
// model that memorizes. Merging each set of copies into one weighted row holds them out together.
#pragma once

#include "data/dataset.hpp"
#include "ridge/design.hpp"

namespace telm {

struct Duplicates {
  // For each row, the earlier row into which it is merged, or its own index. Empty if no rows are.
  std::vector<Index> representatives{};
  // The fraction of the rows whose features are not near those of an earlier row.
  double distinct_fraction = 1;
};

// Two rows are duplicates if their standardized features are near, and they have the same class or
// nearly the same y. Replicates with independent noise do not mislead leave-one-out.
Duplicates find_duplicates(const Dataset& sample, const Row& column_std);

// The squared distance within which rows are near, on the nonlinear nodes scaled to a total
// variance of 1. `feature_count` is that of the layer's input.
double compute_hidden_duplicate_radius(const StoredDesign& design, Index linear_node_count,
                                       Index feature_count);

}  // namespace telm
