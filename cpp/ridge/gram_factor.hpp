// The Cholesky factor of a centered and regularized Gram matrix in host memory.
#pragma once

#include "ridge/normal_equations.hpp"

namespace telm {

// Overwrites the upper triangle G with the factor of M = G - (left^T right + right^T left) + alpha
// I. `arithmetic` is that in which G was accumulated. Returns false if M is not positive definite.
template <class T>
[[nodiscard]] bool factorize_gram(Strided<T> gram, const Centering& centering, double alpha,
                                  Arithmetic arithmetic = Arithmetic::floating);

// rhs M^-1
template <class T>
Matrix solve_with_factor(Strided<const T> factor, const Matrix& rhs);

}  // namespace telm
