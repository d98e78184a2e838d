// Loops over the normalized rows of a dense or sparse feature matrix. Each throws
// std::invalid_argument on NaN and infinity.
#pragma once

#include <functional>

#include "data/scaling.hpp"

namespace telm {

// Calls visit(i, row) for `count` rows of a dense matrix, from index `first`. `row` is a copy.
template <class Visit>
void for_each_dense_row(const FeatureMatrix& features, Index first, Index count, RowNorm norm,
                        const Visit& visit) {
  const Index batch_size = std::min(get_dense_batch_size(features), count);
  const Buffer<double> storage(batch_size, features.cols);
  for (Index start = first; start < first + count; start += batch_size) {
    const Strided<double> batch =
        storage.view().row_range(0, std::min(batch_size, first + count - start));
    features.read_dense(make_index_range(start, batch.rows), batch);
    for (Index i = 0; i < batch.rows; ++i) {
      Eigen::Map<Row> row(batch.at(i), batch.cols);
      normalize_row(norm, row);
      visit(start + i, row);
    }
  }
}

// Calls on_dense_row(i, row) for each row of a dense matrix, or on_stored_value(i, column, value)
// for each stored value of a sparse one. One thread handles all of a row.
template <class OnDenseRow, class OnStoredValue>
void parallel_for_each_row(const FeatureMatrix& features, RowNorm norm,
                           const OnDenseRow& on_dense_row, const OnStoredValue& on_stored_value) {
  const auto visit_range = [&](Index first, Index count) {
    if (!features.is_sparse()) {
      for_each_dense_row(features, first, count, norm, on_dense_row);
      return;
    }
    Row values;
    for (Index i = first; i < first + count; ++i) {
      const SparseRow row = read_normalized(features, i, norm, values);
      for (std::size_t k = 0; k < row.columns.size(); ++k) {
        on_stored_value(i, row.columns[k], row.values[k]);
      }
    }
  };
  parallel_for_ranges(features.rows, 256, estimate_pass_flops(features.rows, features.cols),
                      visit_range);
}

// Calls visit(i, add_row) for each row in order. add_row(out, factor) does out += factor * row.
using AddRow = std::function<void(double* out, double factor)>;
void visit_rows(const FeatureMatrix& features, RowNorm norm,
                const std::function<void(Index, const AddRow&)>& visit);

void check_finite(const FeatureMatrix& features);

}  // namespace telm
