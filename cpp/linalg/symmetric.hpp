// Operations on symmetric matrices that store both triangles.
#pragma once

#include "linalg/dense.hpp"

namespace telm {

// gram = operand operand^T. Throws std::invalid_argument if a value is not finite.
template <class T>
void compute_full_gram(Strided<T> gram, Input<T> operand);

// Solves (gram + shift I) solutions = rhs, with one right-hand side in each column.
template <class T>
void solve_shifted(Strided<T> solutions, Input<T> gram, Input<T> rhs, double shift);

// The inverse of a symmetric positive definite matrix of up to a few hundred rows. Throws
// NotPositiveDefinite.
Matrix invert_spd(const Matrix& matrix);

}  // namespace telm
