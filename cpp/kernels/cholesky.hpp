// G = U^T U, on the upper triangle, in place. Eigen's LLT and triangular solves use one thread.
#pragma once

#include <stdexcept>

#include "kernels/strided.hpp"

namespace telm {

struct NotPositiveDefinite : std::runtime_error {
  NotPositiveDefinite() : std::runtime_error("the matrix is not positive definite") {}
};

// Throws NotPositiveDefinite, also for a pivot that is not finite. Entries just below the diagonal
// are overwritten.
//
// For a preconditioner in float: once the trace of the trailing submatrix is below
// max_quantized_trace, that submatrix is updated in 12-bit integers. The quantization error scales
// with the trace.
template <class T>
void factor_cholesky(Strided<T> gram, double max_quantized_trace = 0);

// Replaces each ROW b of `rhs` by U^-T b.
template <class T>
void solve_forward(Input<T> factor, Strided<T> rhs);

// Replaces each ROW b of `rhs` by G^-1 b.
template <class T>
void solve_cholesky(Input<T> factor, Strided<T> rhs);

}  // namespace telm
