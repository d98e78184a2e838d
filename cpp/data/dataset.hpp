// A feature matrix with its labels and sample weights.
#pragma once

#include <memory>

#include "data/feature_matrix.hpp"

namespace telm {

// One entry per row. A class is encoded as +1 in its output and -1 in the others. If `classes` and
// `y` are both null, the rows are unlabeled.
struct Labels {
  Index output_count = 1;
  const std::int32_t* classes = nullptr;
  const double* y = nullptr;              // regression targets, row_count x output_count
  const double* sample_weight = nullptr;  // null: all 1
  // For a subsample: each stratum's total sample weight in the full dataset.
  const double* stratum_totals = nullptr;
  const std::int32_t* groups = nullptr;  // an id of each row's device or batch; null: no groups

  [[nodiscard]] bool is_classification() const { return classes != nullptr; }
  [[nodiscard]] bool is_labeled() const { return classes != nullptr || y != nullptr; }
  // Each class is a stratum. Without classes there is a single stratum.
  [[nodiscard]] Index stratum_count() const { return is_classification() ? output_count : 1; }
  [[nodiscard]] Index get_stratum(Index row) const {
    return is_classification() ? classes[row] : 0;
  }
  [[nodiscard]] double get_sample_weight(Index row) const {
    return sample_weight != nullptr ? sample_weight[row] : 1;
  }
};

struct Dataset {
  FeatureMatrix features;
  Labels labels;
  std::shared_ptr<const void> storage{};  // owns the arrays that a derived dataset points to

  [[nodiscard]] Index row_count() const { return features.rows; }
  [[nodiscard]] Eigen::Map<const Matrix> y() const {
    return {labels.y, row_count(), labels.output_count};
  }
  [[nodiscard]] Column get_sample_weights() const {
    return Column::NullaryExpr(row_count(), [&](Index i) { return labels.get_sample_weight(i); });
  }
  [[nodiscard]] Column compute_stratum_weights() const;

  // These return views: the features are not copied.
  [[nodiscard]] Dataset take(RowIndices indices) const;
  [[nodiscard]] Dataset with_sample_weight(std::vector<double> sample_weight) const;
  // Renumbers the classes that occur, and has one output for each.
  [[nodiscard]] Dataset drop_absent_classes() const;

  // At most `max_rows` rows, stratified by row index.
  [[nodiscard]] Dataset subsample(Index max_rows) const {
    return row_count() <= max_rows ? *this : take(sample_stratified_indices(row_count(), max_rows));
  }
};

// Returns the sorted distinct labels, and writes each label's index among them to `codes`. Uses a
// lookup table, which is faster than sorting; returns nothing if the labels' range is too large.
std::vector<std::int64_t> encode_integers(std::span<const std::int64_t> labels,
                                          std::span<std::int32_t> codes);

}  // namespace telm
