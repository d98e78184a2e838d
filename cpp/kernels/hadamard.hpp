// The unnormalized Walsh-Hadamard transform.
#pragma once

#include "platform/parallel.hpp"

namespace telm {

constexpr Index kMinHadamardSize = 64;

// out = H D_rounds ... H D_1 in, where the diagonal D_r holds the r-th `size` values of `signs`.
// `size` is a power of two, at least kMinHadamardSize. `out` may alias `in`.
template <class T>
void apply_signed_hadamard(T* out, const T* in, const T* signs, Index size, Index rounds = 1);

}  // namespace telm
