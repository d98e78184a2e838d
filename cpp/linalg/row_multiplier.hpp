// Products of many rows with a fixed set of vectors, by the kernel that suits the vector count.
#pragma once

#include "linalg/dense.hpp"

namespace telm {

template <class T>
class RowMultiplier {
 public:
  explicit RowMultiplier(const MatrixOf<T>& vectors) {
    // Up to kDotCols vectors would leave most lanes of the register tile unused.
    if (vectors.rows() > kDotCols) {
      packed_ = Panels<T>(vectors);
      return;
    }
    padded_ = make_padded_buffer<T>(vectors);
  }

  // products = rows vectors^T. `rows` must be zero-padded to whole cache lines.
  template <class Out>
  void apply(Strided<Out> products, Strided<const T> rows) const {
    if (packed_.row_count() > 0) return multiply(products, rows, packed_);
    parallel_for_ranges(rows.rows, kDotTaskRows, estimate_pass_flops(rows.rows, rows.cols),
                        [&](Index first, Index count) {
                          Matrix block(count, products.cols);
                          dot_rows<T>(block, rows.row_range(first, count), padded_.view());
                          map(products.row_range(first, count)) = block.cast<Out>();
                        });
  }

 private:
  Panels<T> packed_;
  Buffer<T> padded_;
};

}  // namespace telm
