// The moments of the source's features, from which input drift is measured.
#pragma once

#include "data/column_statistics.hpp"
#include "data/dataset.hpp"
#include "data/scaling.hpp"

namespace telm {

struct FeatureStatistics {
  Row mean;
  Row stddev;
  // outputs x features, with no rows if that would exceed kMaxSlopeCount entries.
  //   classification:  E[x | class c] = mean + slopes_c
  //   regression:      E[x | y] = mean + (y - y_mean) slopes
  Matrix slopes;
  Row y_mean;
  double row_count;  // the effective sample size, (sum w)^2 / sum w^2
};

// `columns` are the statistics of `data` under `norm`.
FeatureStatistics compute_feature_statistics(const Dataset& data, RowNorm norm,
                                             const ColumnStatistics& columns);

// For each stratum: its weighted mean row minus `center` (zero if it is empty), and its weight.
std::pair<Matrix, Column> compute_stratum_offsets(const Dataset& data, RowNorm norm,
                                                  const Row& center);

// w / sum w.
Column normalize_sample_weights(const Dataset& data);

}  // namespace telm
