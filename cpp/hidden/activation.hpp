// The hidden nodes' activation functions.
#pragma once

#include <cstdint>

#include "kernels/strided.hpp"

namespace telm {

enum class Activation : std::uint8_t { sigmoid, tanh, relu };

// rows = activation(rows + bias). Both must be stored in Buffers, because whole cache lines are
// processed so that every value takes the same SIMD path. The rows' padding is set to zero.
template <class T>
void activate(Activation activation, Strided<T> rows, const T* bias);

// The root mean square error of a float output, given that of its preactivation.
double estimate_activation_error(Activation activation, double preactivation_error,
                                 double preactivation_rms);

}  // namespace telm
