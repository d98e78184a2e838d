// Matrix products. Each element's summation order is independent of the thread count. Eigen's
// general product does not guarantee that, and cannot reuse a packed operand.
#pragma once

#include "kernels/panels.hpp"

namespace telm {

// c (=, +=, -=) a B, where b is the packed B^T.
// Out may be double for float operands.
template <class Out, class T>
void multiply(Strided<Out> c, Input<T> a, const Panels<T>& b, Update update = Update::assign);

// The same for operands of any layout.
template <class Out, class T>
void multiply(Strided<Out> c, Input<T> a, Strided<const T> b, Update update = Update::assign);

// dot_rows takes this many rows of b in one pass over a.
constexpr int kDotCols = 5;

// c = a b^T by dot products of rows, for a or b with few rows. Rows are contiguous and padded
// with zeros to whole cache lines.
template <class T>
void dot_rows(Strided<double> c, Strided<const T> a, Input<T> b);

}  // namespace telm
