// G = U^T U for a matrix of up to a few hundred rows, on one thread.
//
// Left-looking: U is computed one panel of nr columns at a time, by a triangular solve with the
// earlier panels. The current panel stays in cache, and nothing is packed or transposed.
#pragma once

#include <functional>

#include "kernels/strided.hpp"

namespace telm {

template <class T>
class PanelCholesky {
 public:
  // Callbacks that receive consecutive columns of a matrix, and the index of the first.
  using Fill = std::function<void(Strided<T> columns, Index first)>;
  using Visit = std::function<void(Strided<const T> columns, Index first)>;

  // `fill` writes columns of G down to the diagonal. Throws NotPositiveDefinite.
  PanelCholesky(Index size, const Fill& fill);

  // Writes U, and some entries just below the diagonal.
  void write_to(Strided<T> upper) const;

  // Visits the columns U^-T b, for the ROWS b of `rhs`, from any thread.
  void solve_forward(Strided<const T> rhs, const Visit& visit) const;

  // The same for the identity matrix. The rows above `first` are zero, and are omitted.
  void invert(const Visit& visit) const;

 private:
  // The panel that contains `column`, down to its diagonal block.
  [[nodiscard]] Strided<T> get_panel(Index column) const;
  // Solves the rows [first, last) of U^T x = b in place. Earlier rows are zero, and `x` omits them.
  void substitute_panel(Strided<T> x, Index first, Index last) const;
  void factor_diagonal_block(Strided<T> panel, Index first);
  template <class Load>
  void solve_panels(Index count, bool is_triangular, const Load& load, const Visit& visit) const;

  Index size_;
  Index padded_size_;  // a multiple of mr, padded with rows of the identity matrix
  Storage panels_;
  Buffer<T> inverse_pivots_;
};

}  // namespace telm
