// Estimates of the CPU time of a ridge solve, which select its precision.
#pragma once

#include "kernels/gram.hpp"
#include "ridge/sample_statistics.hpp"
#include "ridge/sufficient_statistics.hpp"

namespace telm {

// The length of the dot products that make up the Gram matrix.
inline double get_gram_depth(const Design::Shape& shape, Form form) {
  return double(form == Form::dual ? shape.feature_count : shape.row_count);
}

// The flops that mixed precision saves over a direct solve in double. May be negative.
double estimate_mixed_saving_flops(const Design::Shape& shape, Form form);

// The arithmetic that minimizes the cost of the Gram matrix plus that of the iterations.
Arithmetic choose_gram_arithmetic(const Design::Shape& shape, Form form,
                                  const SampleStatistics& sample, double alpha);

}  // namespace telm
