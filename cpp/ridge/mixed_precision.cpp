#include "ridge/mixed_precision.hpp"

#include "platform/execution.hpp"
#include "ridge/cost_model.hpp"
#include "ridge/cpu_backend.hpp"
#include "ridge/defaults.hpp"

namespace telm {
namespace {

IterativeResult make_failure(Termination termination) {
  return {.summary = {.termination = termination}};
}

IterativeResult solve_preconditioned(const Design::Shape& shape, const Shift& shift,
                                     NormalEquations& equations, const RidgeOptions& options,
                                     const AccuracyCallback& get_requirement) {
  const auto make_system = [&](const SufficientStatistics& statistics) {
    CenteredSystem system(shift, statistics, options, equations);
    system.enforce_output_dependence();
    return system;
  };
  int float_iteration_count = 0;
  {  // The float system is freed before the double one is built.
    const SufficientStatistics statistics = equations.accumulate();
    const double mean_diagonal =
        statistics.gram_trace / double(get_system_size(shape, options.form));
    if (!(mean_diagonal > kMinGramDiagonal && mean_diagonal < kMaxGramDiagonal)) {
      return make_failure(Termination::gram_out_of_range);
    }
    const CenteredSystem system = make_system(statistics);
    if (!equations.factorize(system.centering(), system.alpha())) {
      return make_failure(Termination::preconditioner_not_positive_definite);
    }
    IterativeResult result =
        solve_conjugate_gradients(system, equations, shape.row_count, get_requirement);
    if (result.summary.termination != Termination::rounding_error_too_large) return result;
    float_iteration_count = result.summary.iteration_count;
  }
  const CenteredSystem system = make_system(equations.switch_to_double_rows());
  IterativeResult result =
      solve_conjugate_gradients(system, equations, shape.row_count, get_requirement);
  result.summary.used_double_rows = true;
  result.summary.iteration_count += float_iteration_count;
  return result;
}

}  // namespace

IterativeResult solve_mixed_precision(const Design& design, const RidgeOptions& options,
                                      const AccuracyCallback& get_requirement) {
  const auto& shape = design.shape();
  if (estimate_mixed_saving_flops(shape, options.form) <
      get_execution_options().min_mixed_saving_flops) {
    return make_failure(Termination::below_threshold);
  }
  const RidgeBackend& backend = resolve_backend(design);
  const SampleStatistics sample = backend.compute_sample_statistics(
      design, {.row_count = std::clamp(shape.row_count / kRowsPerSolverSampleRow,
                                       kMinSolverSampleRows, kMaxSolverSampleRows),
               .precision = RowPrecision::float32,
               .use_mid_range = options.form == Form::dual});
  if (!(sample.rounding_error < kMaxRelativeFeatureError * sample.rms)) {
    return make_failure(Termination::features_inaccurate);
  }
  const auto equations = backend.make_normal_equations(design, sample,
                                                       {.form = options.form,
                                                        .cross_moment = options.cross_moment,
                                                        .precision = RowPrecision::float32,
                                                        .alpha = options.alpha});
  IterativeResult result =
      solve_preconditioned(shape, sample.shift, *equations, options, get_requirement);
  result.summary.gram_arithmetic = equations->get_preconditioner_info().arithmetic;
  return result;
}

}  // namespace telm
