#include "ridge/packed_statistics.hpp"

#include "kernels/cholesky.hpp"
#include "ridge/centered_system.hpp"
#include "ridge/defaults.hpp"
#include "ridge/gram_factor.hpp"
#include "ridge/row_blocks.hpp"

namespace telm {
namespace {

Index get_triangle_offset(Index row, Index size) { return row * size - row * (row - 1) / 2; }

void pack_statistics(std::span<double> packed, Strided<const double> gram,
                     const SufficientStatistics& statistics) {
  double* out = packed.data();
  for (Index i = 0; i < gram.rows; ++i) out = std::copy_n(gram.at(i, i), gram.rows - i, out);
  out = std::copy_n(statistics.cross_moment.data(), statistics.cross_moment.size(), out);
  std::copy_n(statistics.y_gram.data(), statistics.y_gram.size(), out);
}

// Fills the upper triangle of `gram`.
SufficientStatistics unpack_statistics(std::span<const double> packed, Strided<double> gram,
                                       Index output_count) {
  const Index size = gram.rows;
  const Index z_cols = output_count + 1;
  for (Index i = 0; i < size; ++i) {
    std::copy_n(packed.data() + get_triangle_offset(i, size), size - i, gram.at(i, i));
  }
  const double* after_gram = packed.data() + get_triangle_offset(size, size);
  return {.cross_moment = Eigen::Map<const Matrix>(after_gram, z_cols, size),
          .y_gram = Eigen::Map<const Matrix>(after_gram + z_cols * size, z_cols, z_cols),
          .gram_trace = map(gram).trace()};
}

}  // namespace

Index get_packed_size(Index feature_count, Index output_count) {
  return get_triangle_offset(feature_count, feature_count) +
         (output_count + 1) * (feature_count + output_count + 1);
}

Shift compute_stream_shift(const Design& sample) {
  const auto& shape = sample.shape();
  // Adding a batch holds three packed vectors: the old total, the batch's and the new total.
  require_ridge_memory(
      shape, Form::primal,
      3.0 * sizeof(double) * double(get_packed_size(shape.feature_count, shape.output_count)));
  return compute_sample_statistics(sample, {.row_count = 64}).shift;
}

void write_packed_statistics(std::span<double> packed, const Design& design, const Shift& shift) {
  const Index size = design.shape().feature_count;
  const Buffer<double> gram(size, size);
  const SufficientStatistics statistics =
      RowBlocks<double>(design, shift, Form::primal, false).accumulate(gram.view());
  require_finite(statistics);
  pack_statistics(packed, gram.view(), statistics);
}

RidgeFit solve_packed_statistics(std::span<const double> packed, const Shift& shift,
                                 RidgeOptions options) {
  options.form = Form::primal;
  const Buffer<double> gram(shift.features.size(), shift.features.size());
  const SufficientStatistics statistics = unpack_statistics(packed, gram.view(), shift.y.size());
  require_finite(statistics);
  const CenteredSystem system(shift, statistics, options);
  if (!factorize_gram(gram.view(), system.centering(), system.alpha())) throw NotPositiveDefinite();
  Iterate iterate = system.make_initial_iterate();
  iterate.solution = solve_with_factor<double>(gram.view(), system.rhs());
  iterate.residual.setZero();
  return system.make_fit(iterate);
}

}  // namespace telm
