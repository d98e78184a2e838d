// A view of the caller's X: dense with any strides and numeric type, or compressed sparse row
// (CSR).
#pragma once

#include <cstdint>

#include "data/defaults.hpp"
#include "linalg/dense.hpp"
#include "linalg/row_indices.hpp"

namespace telm {

struct ElementType {
  char kind = 'f';  // as in NumPy: 'f', 'i', 'u' or 'b'
  Index bytes = 8;
  bool is_swapped = false;  // the byte order is not native
};

struct SparseRow {
  std::span<const std::int32_t> columns;
  std::span<const double> values;
};

struct FeatureMatrix {
  Index rows = 0;  // after selection
  Index cols = 0;
  const std::int64_t* selection = nullptr;  // if set, row i is stored row selection[i]

  // Dense storage, with strides in bytes.
  const std::byte* data = nullptr;
  Index row_bytes = 0;
  Index col_bytes = 0;
  ElementType type;

  // CSR storage: SciPy's indptr, indices and data.
  const std::int64_t* row_starts = nullptr;
  const std::int32_t* columns = nullptr;
  const double* values = nullptr;

  [[nodiscard]] bool is_sparse() const { return row_starts != nullptr; }
  [[nodiscard]] Index get_stored_index(Index row) const {
    return selection != nullptr ? selection[row] : row;
  }
  [[nodiscard]] SparseRow get_sparse_row(Index row) const {
    const std::int64_t first = row_starts[get_stored_index(row)];
    const auto count = std::size_t(row_starts[get_stored_index(row) + 1] - first);
    return {{columns + first, count}, {values + first, count}};
  }
  // Converts the given rows of a dense matrix to double.
  void read_dense(RowIndices indices, Strided<double> out) const;
  // One row of a dense or sparse matrix.
  [[nodiscard]] Row read_row(Index index) const;
};

// How many dense rows to convert to double at a time.
inline Index get_dense_batch_size(const FeatureMatrix& features) {
  return std::clamp(kMaxDenseBatchValues / std::max(features.cols, Index{1}), Index{1},
                    kMaxDenseBatchRows);
}

}  // namespace telm
