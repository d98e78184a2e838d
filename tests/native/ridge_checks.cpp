#include "ridge/cpu_backend.hpp"
#include "ridge/ridge.hpp"
#include "support.hpp"

namespace telm::checks {
namespace {

constexpr double kRidgeAlpha = 3;
constexpr Index kRidgeOutputCount = 3;

// A random weighted problem whose features are multiplied by `feature_scale`.
struct RidgeProblem {
  Matrix features;
  StoredDesign design;

  RidgeProblem(Index row_count, Index feature_count, double feature_scale = 1)
      : features(feature_scale * make_random_matrix(row_count, feature_count)),
        design(make_padded_buffer<double>(features), make_metadata(row_count)) {}

  static RowMetadata make_metadata(Index row_count) {
    RowMetadata metadata(row_count, kRidgeOutputCount);
    metadata.y = make_random_matrix(row_count, kRidgeOutputCount);
    for (Index i = 0; i < row_count; ++i) metadata.sample_weight[i] = double(1 + i % 3) / 2;
    metadata.rounding_error.setZero();
    return metadata;
  }

  // Checks the termination, and the scores to the tolerance of the solver that produced them.
  SolverSummary expect_solution(const RidgeOptions& options, Termination expected,
                                const AccuracyCallback& get_requirement = {}) const {
    const Index feature_count = features.cols();
    const OutputLayer reference = fit_reference_ridge(
        features, design.metadata().y, design.metadata().sample_weight,
        options.alpha * make_identity(feature_count),
        Matrix::Zero(kRidgeOutputCount, feature_count), options.intercept_alpha);
    const RidgeFit fit = solve_ridge(design, options, get_requirement);
    expect(fit.summary.termination == expected, std::string("the termination is ") +
                                                    to_string(fit.summary.termination) +
                                                    ", expected " + to_string(expected));
    const Matrix probes = make_random_matrix(9, feature_count);
    expect_close(compute_scores({fit.output_weights, fit.intercept}, probes),
                 compute_scores(reference, probes),
                 expected == Termination::converged ? 1e-4 : 1e-9, "the scores");
    return fit.summary;
  }
};

void check_ridge_case(Index row_count, Index feature_count, Form form, double intercept_alpha) {
  set_current_case("ridge", {row_count, feature_count, Index(form), intercept_alpha == 0,
                             intercept_alpha == kNoIntercept});
  const RidgeProblem problem(row_count, feature_count);
  for (const Index row_cache_bytes : {Index{1} << 30, Index{0}}) {
    ExecutionOptions execution = get_execution_options();
    execution.row_cache_bytes = row_cache_bytes;
    const ExecutionScope scope(execution);
    RidgeOptions options{.alpha = kRidgeAlpha,
                         .intercept_alpha = intercept_alpha,
                         .form = form,
                         .use_mixed_precision = false};
    problem.expect_solution(options, Termination::not_requested);
    options.use_mixed_precision = true;
    // A single row has no variation to compare the float error with.
    problem.expect_solution(
        options, row_count == 1 ? Termination::features_inaccurate : Termination::converged);
  }
}

// Changes to the CPU's preconditioner.
struct PreconditionerChanges {
  double alpha_factor = 1;  // M has alpha * alpha_factor on its diagonal
  PreconditionerInfo info{};
};

// Uses only the public interface, as any other implementation would.
class ModifiedEquations final : public NormalEquations {
 public:
  ModifiedEquations(std::unique_ptr<NormalEquations> inner, PreconditionerChanges changes)
      : inner_(std::move(inner)), changes_(changes) {}

  SufficientStatistics accumulate() override { return inner_->accumulate(); }
  bool factorize(const Centering& centering, double alpha) override {
    return inner_->factorize(centering, changes_.alpha_factor * alpha);
  }
  [[nodiscard]] Matrix solve(const Matrix& rhs) const override { return inner_->solve(rhs); }
  Matrix multiply(Product product, const Matrix& vectors) override {
    return inner_->multiply(product, vectors);
  }
  [[nodiscard]] PreconditionerInfo get_preconditioner_info() const override {
    return changes_.info;
  }
  [[nodiscard]] double get_rounding_error() const override { return inner_->get_rounding_error(); }
  SufficientStatistics switch_to_double_rows() override { return inner_->switch_to_double_rows(); }

 private:
  std::unique_ptr<NormalEquations> inner_;
  PreconditionerChanges changes_;
};

class ModifiedBackend final : public RidgeBackend {
 public:
  explicit ModifiedBackend(PreconditionerChanges changes) : changes_(changes) {}

  [[nodiscard]] SampleStatistics compute_sample_statistics(
      const Design& design, const SampleOptions& options) const override {
    return get_cpu_backend().compute_sample_statistics(design, options);
  }
  [[nodiscard]] std::unique_ptr<NormalEquations> make_normal_equations(
      const Design& design, const SampleStatistics& sample,
      const NormalEquationsOptions& options) const override {
    auto equations = get_cpu_backend().make_normal_equations(design, sample, options);
    if (options.precision == RowPrecision::float64) return equations;
    return std::make_unique<ModifiedEquations>(std::move(equations), changes_);
  }

 private:
  PreconditionerChanges changes_;
};

RidgeOptions make_mixed_options(Form form) {
  return {.alpha = kRidgeAlpha, .intercept_alpha = 0, .form = form, .use_mixed_precision = true};
}

void check_terminations(Form form) {
  set_current_case("ridge terminations", {Index(form)});
  const RidgeOptions options = make_mixed_options(form);
  const RidgeProblem problem(49, 47);
  const auto expect_with_amplification = [&](double amplification, Termination expected) {
    return problem.expect_solution(options, expected, [=](const RidgeFit&) {
      return AccuracyRequirement{.combinations = make_identity(kRidgeOutputCount),
                                 .error_amplification = amplification};
    });
  };
  const SolverSummary in_float = expect_with_amplification(1, Termination::converged);
  expect(in_float.used_mixed_precision() && !in_float.used_double_rows, "float rows suffice");
  expect(in_float.iteration_count > 0, "iterations are counted");
  expect(in_float.error_estimate > 0 && in_float.error_estimate <= kAmplifiedTolerance,
         "the error estimate is within the tolerance");
  expect(expect_with_amplification(1e4, Termination::converged).used_double_rows,
         "a tolerance below float's rounding error selects double rows");
  const SolverSummary direct = expect_with_amplification(1e9, Termination::tolerance_unattainable);
  expect(!direct.used_mixed_precision() && direct.error_estimate == 0,
         "a direct solve has no error estimate");

  RidgeProblem(49, 47, 1e-12).expect_solution(options, Termination::gram_out_of_range);

  ExecutionOptions execution = get_execution_options();
  execution.min_mixed_saving_flops = std::numeric_limits<double>::infinity();
  const ExecutionScope scope(execution);
  problem.expect_solution(options, Termination::below_threshold);
}

void check_backend(Form form) {
  set_current_case("ridge backend", {Index(form)});
  const auto expect_with_changes = [&](PreconditionerChanges changes, Termination expected) {
    const ModifiedBackend backend(changes);
    RidgeProblem problem(49, 47);
    problem.design.set_backend(&backend);
    return problem.expect_solution(make_mixed_options(form), expected);
  };
  expect_with_changes({.alpha_factor = -1e3}, Termination::preconditioner_not_positive_definite);
  expect_with_changes({.info = {.error_norm = 1e3}}, Termination::preconditioner_inaccurate);
  expect_with_changes({.alpha_factor = 10, .info = {.min_convergence_rate = 1e-6}},
                      Termination::stagnated);
  const SolverSummary truncated = expect_with_changes(
      {.alpha_factor = 10, .info = {.max_iterations = 2}}, Termination::max_iterations);
  expect(truncated.iteration_count == 2, "iteration_count equals max_iterations");
  // G + 10 alpha I <= 10 (G + alpha I), which is the kind of bound that a sketch gives.
  const SolverSummary inexact = expect_with_changes(
      {.alpha_factor = 10,
       .info = {.spectral_bound = 10, .max_iterations = 50, .min_convergence_rate = 0.9}},
      Termination::converged);
  expect(inexact.iteration_count > 2, "an inexact preconditioner only costs iterations");
}

}  // namespace

OutputLayer fit_reference_ridge(const Matrix& features, const Matrix& y,
                                const Column& sample_weight, const Matrix& precision,
                                const Matrix& precision_mean, double intercept_alpha) {
  const Index size = features.cols();
  const Index output_count = y.cols();
  const bool has_intercept = intercept_alpha != kNoIntercept;
  const Matrix weighted_columns =
      generate_matrix(size + 1 + output_count, features.rows(), [&](Index j, Index i) {
        if (j == size) return has_intercept ? std::sqrt(sample_weight[i]) : 0;
        return std::sqrt(sample_weight[i]) * (j < size ? features(i, j) : y(i, j - size - 1));
      });
  // The normal equations with their right-hand sides, solved by Gauss-Jordan elimination.
  Matrix system = multiply_by_transpose(weighted_columns, weighted_columns);
  const Index width = system.cols();
  system(size, size) += has_intercept ? intercept_alpha : 1;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) system(i, j) += precision(i, j);
    for (Index c = 0; c < output_count; ++c) system(i, size + 1 + c) += precision_mean(c, i);
  }
  for (Index k = 0; k <= size; ++k) {
    const double* pivot = &system(k, 0);
    for (Index i = 0; i <= size; ++i) {
      double* row = &system(i, 0);
      const double factor = i == k ? 0 : row[k] / pivot[k];
      for (Index j = k; j < width; ++j) row[j] -= factor * pivot[j];
    }
  }
  const auto get_solution = [&](Index c, Index i) {
    return system(i, size + 1 + c) / system(i, i);
  };
  return {generate_matrix(output_count, size, get_solution),
          generate_matrix(1, output_count, [&](Index, Index c) { return get_solution(c, size); })};
}

void check_ridge() {
  constexpr double kInterceptAlphas[] = {0, 0.5, kNoIntercept};
  for (const Form form : {Form::primal, Form::dual}) {
    Index variant = 0;
    for (const Index size : kBoundarySizes) {
      check_ridge_case(size, 17, form, kInterceptAlphas[variant++ % 3]);
      check_ridge_case(19, size, form, kInterceptAlphas[variant++ % 3]);
    }
    check_terminations(form);
    check_backend(form);
  }
  check_ridge_case(4099, 49, Form::primal, 0);
  check_ridge_case(193, 257, Form::dual, 0);
}

}  // namespace telm::checks
