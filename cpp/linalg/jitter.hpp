// Cholesky factorization of matrices that rounding errors may have made indefinite.
#pragma once

#include "kernels/cholesky.hpp"
#include "linalg/dense.hpp"

namespace telm {

inline void add_relative_jitter(Matrix& matrix, double jitter) { matrix.diagonal() *= 1 + jitter; }

// Overwrites the matrix with its Cholesky factor. Returns false if it is not positive definite.
inline bool try_factor_cholesky(Matrix& matrix) {
  try {
    factor_cholesky<double>(matrix);
    return true;
  } catch (const NotPositiveDefinite&) {
    return false;
  }
}

}  // namespace telm
