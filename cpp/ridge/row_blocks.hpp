// H in blocks of rows, in the type T. The first blocks are cached, up to
// ExecutionOptions::row_cache_bytes, and the others are recomputed in every pass.
#pragma once

#include "kernels/gram.hpp"
#include "ridge/sufficient_statistics.hpp"

namespace telm {

struct AccumulatedErrors {
  double feature_sq = 0;       // sum_i w_i rounding_error_i^2
  double quantization_sq = 0;  // the expected |H - quantized H|_F^2
};

template <class T>
class RowBlocks {
 public:
  // `design` and `shift` must outlive this.
  RowBlocks(const Design& design, const Shift& shift, Form form, bool use_cache);

  // The first pass. Unless `gram` is empty, its upper triangle becomes the Gram matrix.
  SufficientStatistics accumulate(Strided<T> gram, CrossMoment cross_moment = CrossMoment::needed,
                                  Arithmetic arithmetic = Arithmetic::floating);
  [[nodiscard]] const AccumulatedErrors& errors() const { return errors_; }

  // Later passes, for a matrix V of row vectors.
  Matrix multiply_by_rows(const Matrix& vectors);       // V H
  Matrix multiply_by_transpose(const Matrix& vectors);  // V H^T
  Matrix multiply_by_gram(const Matrix& vectors);       // V H^T H

 private:
  [[nodiscard]] Index row_count() const { return design_.shape().row_count; }

  // A block is identified by the index of its first row.
  [[nodiscard]] Index get_block_row_count(Index first) const;
  Strided<T> get_block_buffer(Index first, Buffer<T>& scratch);
  RowMetadata compute_block(Index first, Strided<T> block, Column* squared_norms);
  Strided<const T> get_or_recompute_block(Index first, Buffer<T>& scratch);

  const Design& design_;
  const Shift& shift_;
  Form form_;
  Index block_rows_;
  Buffer<T> cached_rows_;
  Buffer<T> scratch_;
  AccumulatedErrors errors_;
};

}  // namespace telm
