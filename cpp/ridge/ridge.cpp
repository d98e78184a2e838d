#include "ridge/ridge.hpp"

#include "kernels/cholesky.hpp"
#include "ridge/centered_system.hpp"
#include "ridge/cpu_backend.hpp"
#include "ridge/mixed_precision.hpp"
#include "ridge/row_blocks.hpp"

namespace telm {
namespace {

RidgeFit solve_directly(const Design& design, const RidgeOptions& options) {
  const RidgeBackend& backend = resolve_backend(design);
  const SampleStatistics sample = backend.compute_sample_statistics(design, {.row_count = 2});
  const auto equations = backend.make_normal_equations(design, sample,
                                                       {.form = options.form,
                                                        .cross_moment = options.cross_moment,
                                                        .precision = RowPrecision::float64,
                                                        .alpha = options.alpha});
  const SufficientStatistics statistics = equations->accumulate();
  require_finite(statistics);
  const CenteredSystem system(sample.shift, statistics, options, *equations);
  if (!equations->factorize(system.centering(), system.alpha())) throw NotPositiveDefinite();
  // M = A, so one step from x = 0 is exact.
  const Iterate iterate = system.apply_final_step(
      system.make_initial_iterate(), system.precondition(system.rhs(), *equations), *equations);
  return system.make_fit(iterate);
}

}  // namespace

void require_ridge_memory(const Design::Shape& shape, Form form, double other_bytes) {
  const auto size = double(get_system_size(shape, form));
  const auto output_count = double(shape.output_count);
  const double vector_length = size + double(shape.feature_count);
  // The coefficients count the matrices that are allocated at once during conjugate gradients.
  const double system_bytes = sizeof(double) * (size * size + 100 * vector_length) + other_bytes;
  const double output_bytes =
      sizeof(double) * output_count * (12 * vector_length + 14 * output_count);
  if (system_bytes + output_bytes <= kMemoryCheckThresholdBytes) return;
  const bool is_larger_form = size > double(std::min(shape.row_count, shape.feature_count));
  require_memory(system_bytes + output_bytes,
                 std::string(form == Form::dual ? "a dual" : "a primal") + " fit of " +
                     std::to_string(shape.feature_count) + " hidden nodes and " +
                     std::to_string(shape.output_count) + " outputs",
                 output_bytes > system_bytes
                     ? "use fewer classes or outputs, and check that y is not a column of IDs"
                 : is_larger_form ? "use fewer hidden nodes, or the other form"
                                  : "use fewer hidden nodes");
}

Moments compute_moments(const Design& design) {
  const Shift shift = compute_sample_statistics(design, {.row_count = 1}).shift;
  return center_statistics(shift,
                           RowBlocks<double>(design, shift, Form::primal, false).accumulate({}));
}

RidgeFit solve_ridge(const Design& design, const RidgeOptions& options,
                     const AccuracyCallback& get_requirement) {
  const auto& shape = design.shape();
  const Index size = get_system_size(shape, options.form);
  const auto scope = limit_threads_if_small(
      double(shape.row_count) * (shape.flops_per_row + double(shape.feature_count * size) / 2));

  IterativeResult attempt;
  if (options.use_mixed_precision) {
    attempt = solve_mixed_precision(design, options, get_requirement);
  }
  RidgeFit fit = attempt.fit ? std::move(*attempt.fit) : solve_directly(design, options);
  fit.summary = attempt.summary;
  return fit;
}

}  // namespace telm
