// Orthonormal combinations of a few vectors, from their Gram matrix.
#pragma once

#include "linalg/dense.hpp"

namespace telm {

// Returns W, of rank x count, with W gram W^T = I, by pivoted Gram-Schmidt. Vector j is normalized
// by sqrt(squared_norms_j), so the result is scale-invariant. It counts as linearly dependent if
// the norm of its normalized residual is at most kRankTolerance.
Matrix compute_whitening_matrix(const Matrix& gram, const Column& squared_norms);

}  // namespace telm
