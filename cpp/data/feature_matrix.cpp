#include "data/feature_matrix.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>

namespace telm {
namespace {

// Uses memcpy, because the caller's memory need not be aligned.
template <class T, bool IsSwapped>
double load_element(const std::byte* address) {
  std::array<std::byte, sizeof(T)> bytes;
  std::memcpy(bytes.data(), address, sizeof(T));
  if constexpr (IsSwapped) std::reverse(bytes.begin(), bytes.end());
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
  return double(value);
}

template <class T, bool IsSwapped>
void read_elements(const FeatureMatrix& features, RowIndices indices, Strided<double> out) {
  const Index col_stride = features.col_bytes;
  // In Fortran order, adjacent rows share cache lines, so a few columns are read at a time.
  const Index block_cols = std::abs(col_stride) > std::abs(features.row_bytes) ? 8 : features.cols;
  for (Index first = 0; first < features.cols; first += block_cols) {
    const Index count = std::min(block_cols, features.cols - first);
    for (Index i = 0; i < out.rows; ++i) {
      const std::byte* source = features.data +
                                features.get_stored_index(indices[i]) * features.row_bytes +
                                first * col_stride;
      double* destination = out.at(i) + first;
      if (col_stride == sizeof(T)) {
        for (Index j = 0; j < count; ++j) {
          destination[j] = load_element<T, IsSwapped>(source + j * sizeof(T));
        }
      } else {
        for (Index j = 0; j < count; ++j) {
          destination[j] = load_element<T, IsSwapped>(source + j * col_stride);
        }
      }
    }
  }
}

template <class... Types>
bool read_matching_size(const FeatureMatrix& features, RowIndices indices, Strided<double> out) {
  const auto read_if_matching = [&]<class T>(T /*tag*/) {
    if (features.type.bytes != sizeof(T)) return false;
    (features.type.is_swapped ? read_elements<T, true> : read_elements<T, false>)(features, indices,
                                                                                  out);
    return true;
  };
  return (read_if_matching(Types{}) || ...);
}

}  // namespace

void FeatureMatrix::read_dense(RowIndices indices, Strided<double> out) const {
  using std::int8_t, std::int16_t, std::int32_t, std::int64_t;
  using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;
  const bool is_supported =
      type.kind == 'f' ? read_matching_size<double, float, Eigen::half>(*this, indices, out)
      : type.kind == 'i'
          ? read_matching_size<int64_t, int32_t, int16_t, int8_t>(*this, indices, out)
          : read_matching_size<uint8_t, uint16_t, uint32_t, uint64_t>(*this, indices, out);
  if (!is_supported) {
    throw std::invalid_argument(std::string("X has an unsupported element type: kind '") +
                                type.kind + "' with " + std::to_string(type.bytes) + " bytes");
  }
}

Row FeatureMatrix::read_row(Index index) const {
  Row dense = Row::Zero(cols);
  if (is_sparse()) {
    const SparseRow row = get_sparse_row(index);
    for (std::size_t k = 0; k < row.columns.size(); ++k) dense[row.columns[k]] = row.values[k];
  } else {
    read_dense({&index, 1}, dense);
  }
  return dense;
}

}  // namespace telm
