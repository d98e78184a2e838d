// Matrix views and padded storage for the kernels, which compile without Eigen.
#pragma once

#include <concepts>
#include <type_traits>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"

namespace telm {

template <class T>
constexpr Index kCacheLineValues = kCacheLineBytes / sizeof(T);

// A view of a matrix, with strides in elements. Outputs always have col_stride 1.
template <class T>
struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 1;

  Strided() = default;
  Strided(T* first, Index row_count, Index col_count, Index row_step, Index col_step = 1)
      : data(first), rows(row_count), cols(col_count), row_stride(row_step), col_stride(col_step) {}

  template <class Mutable>
    requires std::same_as<const Mutable, T>
  Strided(const Strided<Mutable>& other)
      : Strided(other.data, other.rows, other.cols, other.row_stride, other.col_stride) {}

  // From an Eigen matrix, block or transpose.
  template <class Dense>
    requires requires(Dense& dense) {
      { dense.data() } -> std::convertible_to<T*>;
      dense.rowStride();
    }
  Strided(Dense&& dense)  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
      : Strided(dense.data(), dense.rows(), dense.cols(), dense.rowStride(), dense.colStride()) {}

  [[nodiscard]] T* at(Index row, Index col = 0) const {
    return data + row * row_stride + col * col_stride;
  }
  T& operator()(Index row, Index col) const { return *at(row, col); }

  [[nodiscard]] Strided block(Index row, Index col, Index row_count, Index col_count) const {
    return {at(row, col), row_count, col_count, row_stride, col_stride};
  }
  [[nodiscard]] Strided row_range(Index first, Index count) const {
    return block(first, 0, count, cols);
  }
  [[nodiscard]] Strided col_range(Index first, Index count) const {
    return block(0, first, rows, count);
  }
  [[nodiscard]] Strided transposed() const { return {data, cols, rows, col_stride, row_stride}; }
};

// A read-only argument whose scalar type is deduced from the other arguments.
template <class T>
using Input = std::type_identity_t<Strided<const T>>;

// Prefetches rows whose stride is too large for the hardware prefetcher.
template <class T>
void prefetch(Strided<T> block) {
  for (Index row = 0; row < block.rows; ++row) {
    for (Index col = 0; col < block.cols; col += kCacheLineValues<T>) {
      __builtin_prefetch(block.at(row, col), 0, 2);
    }
  }
}

// Uninitialized rows, aligned to cache lines. The stride is an odd number of cache lines, so that a
// column does not map to a single cache set.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Index rows, Index cols) {
    const Index stride = (ceil_div(cols, kCacheLineValues<T>) | 1) * kCacheLineValues<T>;
    storage_ = allocate_storage(std::size_t(rows) * std::size_t(stride) * sizeof(T));
    view_ = {static_cast<T*>(storage_.get()), rows, cols, stride};
  }

  [[nodiscard]] Strided<T> view() const { return view_; }

 private:
  Storage storage_;
  Strided<T> view_;
};

}  // namespace telm
