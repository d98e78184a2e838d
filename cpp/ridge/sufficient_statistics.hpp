// The statistics from which in-memory, streamed and distributed fits are all solved.
//
// A row with features f, outputs y and sample weight w enters as
//   h = sqrt(w) (f - shift.features),   z = sqrt(w) (y - shift.y, 1).
// H and Z stack those rows. The shift is an approximate mean, which prevents cancellation, and Z's
// last column gives the exact mean afterward. Statistics with the same shift can be added.
#pragma once

#include "ridge/design.hpp"

namespace telm {

// The Gram matrix is H^T H in the primal form and H H^T in the dual.
enum class Form : std::uint8_t { primal, dual };

// The number of rows and columns of the Gram matrix.
inline Index get_system_size(const Design::Shape& shape, Form form) {
  return form == Form::dual ? shape.row_count : shape.feature_count;
}

// Whether the caller needs all of Z^T H. The dual form can be solved with its last row alone.
enum class CrossMoment : std::uint8_t { needed, not_needed };

// Everything but the Gram matrix itself.
struct SufficientStatistics {
  Matrix cross_moment;    // Z^T H, or only its last row
  Matrix y_gram;          // Z^T Z
  double gram_trace = 0;  // |H|_F^2
  Matrix y{};             // Z^T, in the dual form only
};

// Throws std::invalid_argument if the statistics have overflowed.
void require_finite(const SufficientStatistics& statistics);

}  // namespace telm
