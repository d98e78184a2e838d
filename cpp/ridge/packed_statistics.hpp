// The sufficient statistics of a streamed source as one vector, so that two merge by addition.
// It holds the Gram matrix's upper triangle row by row, then `cross_moment`, then `y_gram`.
#pragma once

#include "ridge/ridge.hpp"

namespace telm {

Index get_packed_size(Index feature_count, Index output_count);

// The shift for all the batches, from a sample. Throws if memory does not suffice for the solve.
Shift compute_stream_shift(const Design& sample);

void write_packed_statistics(std::span<double> packed, const Design& design, const Shift& shift);

// A direct solve in the primal form, whatever options.form is.
RidgeFit solve_packed_statistics(std::span<const double> packed, const Shift& shift,
                                 RidgeOptions options);

}  // namespace telm
