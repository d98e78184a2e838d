// The named input scalings, and how each is fitted to a dataset.
#pragma once

#include "data/column_statistics.hpp"
#include "data/dataset.hpp"
#include "data/scaling.hpp"

namespace telm {

enum class ScalingMethod : std::uint8_t { none, l2, center, standard, hellinger };

constexpr RowNorm get_row_norm(ScalingMethod method) {
  if (method == ScalingMethod::hellinger) return RowNorm::hellinger;
  return method == ScalingMethod::l2 ? RowNorm::unit : RowNorm::none;
}

Scaling fit_scaling(ScalingMethod method, const Dataset& data);

// For the methods that center. `columns` must be computed with get_row_norm(method).
Scaling fit_scaling(ScalingMethod method, const ColumnStatistics& columns);

// Gives the scale 0 to constant columns: the fit learns nothing about them, so another value in a
// new row could only add error. Where most columns have the minimum 0, as counts and pixels do, a
// column of zeros is kept, since it is a rare feature that the sampled rows lack.
Scaling ignore_constant_columns(Scaling scaling, const ColumnStatistics& columns);

}  // namespace telm
