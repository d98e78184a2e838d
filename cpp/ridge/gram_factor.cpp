#include "ridge/gram_factor.hpp"

#include "kernels/cholesky.hpp"
#include "platform/profiling.hpp"

namespace telm {

template <class T>
bool factorize_gram(Strided<T> gram, const Centering& centering, double alpha,
                    Arithmetic arithmetic) {
  const RowOf<T> left = centering.left.cast<T>();
  const RowOf<T> right = centering.right.cast<T>();
  const Index size = gram.rows;
  parallel_for_ranges(size, 64, estimate_pass_flops(size, size) / 2, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      map(gram).row(i).tail(size - i) -=
          left[i] * right.tail(size - i) + right[i] * left.tail(size - i);
      gram(i, i) += T(alpha);
    }
  });
  const PhaseTimer timer(Phase::cholesky);
  try {
    factor_cholesky(gram, arithmetic == Arithmetic::int8 ? kMaxQuantizedTraceOverAlpha * alpha : 0);
  } catch (const NotPositiveDefinite&) {
    return false;
  }
  return true;
}

template <class T>
Matrix solve_with_factor(Strided<const T> factor, const Matrix& rhs) {
  if constexpr (std::is_same_v<T, double>) {
    Matrix solutions = rhs;
    solve_cholesky<double>(factor, solutions);
    return solutions;
  } else {
    ScaledRows<T> scaled(rhs);
    solve_cholesky<T>(factor, scaled.rows);
    return scaled.scales.asDiagonal() * scaled.rows.template cast<double>();
  }
}

template bool factorize_gram(Strided<float>, const Centering&, double, Arithmetic);
template bool factorize_gram(Strided<double>, const Centering&, double, Arithmetic);
template Matrix solve_with_factor(Strided<const float>, const Matrix&);
template Matrix solve_with_factor(Strided<const double>, const Matrix&);

}  // namespace telm
