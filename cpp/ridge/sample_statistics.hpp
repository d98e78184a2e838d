// Statistics of a few rows, from which the solver chooses its shift and its precision.
#pragma once

#include "ridge/design.hpp"

namespace telm {

enum class RowPrecision : std::uint8_t { float32, float64 };

struct SampleOptions {
  Index row_count;
  RowPrecision precision = RowPrecision::float64;
  // Shift each feature by the middle of its range instead of its mean. That gives quantized values
  // the most resolution, but only the dual form can then center without amplifying their errors.
  bool use_mid_range = false;
};

struct SampleStatistics {
  Shift shift;                // its features are exactly representable in the requested precision
  double rms = 0;             // of the shifted features
  double max_abs = 0;         // of the shifted features
  double rounding_error = 0;  // the mean of RowMetadata::rounding_error
  double mean_sample_weight = 0;
};

SampleStatistics compute_sample_statistics(const Design& design, const SampleOptions& options);

}  // namespace telm
