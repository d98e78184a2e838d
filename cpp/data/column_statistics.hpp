// The weighted mean and standard deviation, and the range, of each column of a feature matrix.
#pragma once

#include "data/scaling.hpp"

namespace telm {

struct ColumnStatistics {
  Row mean;
  Row stddev;  // exactly 0 for a constant column
  Row minimum;
  Row maximum;

  [[nodiscard]] double max_abs() const { return std::max(maximum.maxCoeff(), -minimum.minCoeff()); }
};

// The rows are normalized first. `sample_weight` has one entry per row, or is null for all 1.
ColumnStatistics compute_column_statistics(const FeatureMatrix& features, RowNorm norm,
                                           const double* sample_weight);

// Throws std::invalid_argument if the squares of the centered values could overflow or underflow.
void check_range(const ColumnStatistics& columns);

// Outliers, such as a sentinel for missing values, would shrink the rest of a standardized column
// to a constant. Such a column's mean and stddev come from the central 90% of its values in
// `sample`.
ColumnStatistics trim_column_outliers(ColumnStatistics columns, const FeatureMatrix& sample);

}  // namespace telm
