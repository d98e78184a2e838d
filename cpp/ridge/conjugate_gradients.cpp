#include "ridge/conjugate_gradients.hpp"

#include <random>

#include "platform/profiling.hpp"
#include "ridge/defaults.hpp"
#include "ridge/error_estimate.hpp"

namespace telm {
namespace {

// Returns rhs M^-1. The same solve takes a vector v of random signs, for Hutchinson's estimates
// |A^-1|_F^2 = |A^-1 v|^2 and tr(A^-1 G A^-1) = v . A^-1 v - alpha |A^-1 v|^2.
std::pair<Matrix, Sensitivity> compute_initial_directions(const CenteredSystem& system,
                                                          const NormalEquations& equations,
                                                          double spectral_bound) {
  const Index rhs_count = system.rhs().rows();
  Matrix vectors(rhs_count + 1, system.rhs().cols());
  vectors.topRows(rhs_count) = system.rhs();
  std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): fits are deterministic
  for (double& sign : vectors.row(rhs_count)) {
    sign = engine() > std::minstd_rand::max() / 2 ? 1 : -1;
  }
  const Matrix solutions = system.precondition(vectors, equations);
  const double norm = solutions.row(rhs_count).norm();
  const double trace = solutions.row(rhs_count).dot(vectors.row(rhs_count));
  const double amplification = std::sqrt(std::max(trace - system.alpha() * norm * norm, 0.0));
  return {solutions.topRows(rhs_count),
          {.inverse_norm = spectral_bound * norm,
           .noise_amplification = spectral_bound * amplification}};
}

// The factor by which one more correction is assumed to multiply the error, or 1 if the error is
// too large for that correction to be applied unverified.
double predict_contraction(double error, double previous_error) {
  if (!(error < kMaxUnverifiedError)) return 1;
  return std::clamp(kContractionMargin * error / previous_error, kMinContraction, 1.0);
}

}  // namespace

IterativeResult solve_conjugate_gradients(const CenteredSystem& system, NormalEquations& equations,
                                          Index row_count,
                                          const AccuracyCallback& get_requirement) {
  const PhaseTimer timer(Phase::refine);
  const PreconditionerInfo preconditioner = equations.get_preconditioner_info();
  const double entry_error = equations.get_rounding_error();
  const double bound = preconditioner.spectral_bound;
  SolverSummary summary;
  const auto stop = [&](Termination termination, std::optional<RidgeFit> fit = std::nullopt) {
    summary.termination = termination;
    return IterativeResult{.summary = summary, .fit = std::move(fit)};
  };

  // For each right-hand side: r is the residual, z = M^-1 r the correction, and p the direction.
  Iterate iterate = system.make_initial_iterate();
  auto [directions, sensitivity] = compute_initial_directions(system, equations, bound);
  const double inverse_norm = std::min(sensitivity.inverse_norm, 1 / system.alpha());
  if (!(preconditioner.error_norm * inverse_norm < kMaxPreconditionerError)) {
    return stop(Termination::preconditioner_inaccurate);
  }
  Column r_dot_z = compute_row_dots(iterate.residual, directions);
  double previous_error = 1;
  for (int iteration = 0; iteration < preconditioner.max_iterations; ++iteration) {
    ++summary.iteration_count;
    Matrix direction_weights;
    const Matrix matvec = system.multiply(directions, equations, direction_weights);  // A p
    const Column step_sizes = divide_or_zero(r_dot_z, compute_row_dots(directions, matvec));
    iterate.solution += step_sizes.asDiagonal() * directions;
    iterate.residual -= step_sizes.asDiagonal() * matvec;
    if (system.is_dual()) iterate.dual_weights += step_sizes.asDiagonal() * direction_weights;

    const OutputCombination combination = system.compute_output_combination(iterate);
    const ErrorEstimator estimator(system, iterate, combination);
    if (iteration == 0 && !(estimator.estimate_rounding_error(entry_error, row_count,
                                                              sensitivity) <= kRoundingTolerance)) {
      return stop(Termination::rounding_error_too_large);
    }
    const Matrix correction = system.precondition(iterate.residual, equations);
    const double error = estimator.estimate_truncation_error(correction);
    // A correction from a spectrally inexact M does not remove the residual, so it is not applied.
    const double contraction = bound == 1 ? predict_contraction(error, previous_error) : 1;
    previous_error = error;
    if (bound * contraction * error <= kTruncationTolerance) {
      RidgeFit fit = system.make_fit(
          contraction < 1 ? system.apply_final_step(iterate, correction, equations) : iterate);
      if (!get_requirement) return stop(Termination::converged, std::move(fit));

      const AccuracyRequirement requirement = get_requirement(fit);
      const double tolerance = kAmplifiedTolerance / requirement.error_amplification;
      if (!(tolerance > kMinIterativeTolerance)) return stop(Termination::tolerance_unattainable);
      const OutputCombination required = combination.premultiply(requirement.combinations);
      const ErrorEstimator required_estimator(system, iterate, required);
      const double rounding_error =
          required_estimator.estimate_rounding_error(entry_error, row_count, sensitivity);
      if (!(rounding_error <= tolerance)) return stop(Termination::rounding_error_too_large);
      // The factor 2 is a margin: unlike rounding error, truncation error is not isotropic.
      const double required_error =
          std::max(rounding_error, 2 * bound * contraction *
                                       required_estimator.estimate_truncation_error(correction));
      if (required_error <= tolerance) {
        summary.error_estimate = required_error;
        return stop(Termination::converged, std::move(fit));
      }
    }
    if (!(error < std::pow(preconditioner.min_convergence_rate, iteration))) {
      return stop(Termination::stagnated);
    }
    const Column next_r_dot_z = compute_row_dots(iterate.residual, correction);
    directions = correction + divide_or_zero(next_r_dot_z, r_dot_z).asDiagonal() * directions;
    r_dot_z = next_r_dot_z;
  }
  return stop(Termination::max_iterations);
}

}  // namespace telm
