// A ridge problem as a linear system A x = b in the centered rows H and outputs y:
//   primal  (H^T H + alpha I) x = H^T y,   output weights x
//   dual    (H H^T + alpha I) x = y,       output weights H^T x
// Centering removes the Gram matrix's dominant eigenvalue, which makes a float factor accurate.
// The mean row m is one more right-hand side, the last, whose weights are a multiple of
// (H^T H + alpha I)^-1 m. A penalized or absent intercept adds a multiple of them to each output.
#pragma once

#include <optional>

#include "ridge/normal_equations.hpp"
#include "ridge/ridge.hpp"

namespace telm {

// An approximate solution, with one row per right-hand side.
struct Iterate {
  Matrix solution;      // x
  Matrix dual_weights;  // H^T x, in the dual form only
  Matrix residual;      // b - A x; zero after a direct solve
};

// The matrix [projector | mean_coefficients], which maps the system's solutions to outputs.
struct OutputCombination {
  std::optional<Matrix> projector;  // outputs x output_count; none means the identity
  Column mean_coefficients;

  [[nodiscard]] Matrix to_matrix() const;
  // to_matrix() * solutions, without the matrix product if there is no projector.
  [[nodiscard]] Matrix apply(const Matrix& solutions) const;
  // The combination whose matrix is left * to_matrix().
  [[nodiscard]] OutputCombination premultiply(const Matrix& left) const;
};

// The weighted means and centered moments of the rows that `statistics` describes.
Moments center_statistics(const Shift& shift, const SufficientStatistics& statistics);

class CenteredSystem {
 public:
  // Primal form only.
  CenteredSystem(const Shift& shift, const SufficientStatistics& statistics,
                 const RidgeOptions& options);
  // Either form. The dual form makes one pass over the rows.
  CenteredSystem(const Shift& shift, const SufficientStatistics& statistics,
                 const RidgeOptions& options, NormalEquations& equations);

  [[nodiscard]] bool is_dual() const { return options_.form == Form::dual; }
  [[nodiscard]] bool has_free_intercept() const { return options_.intercept_alpha == 0; }
  [[nodiscard]] double alpha() const { return options_.alpha; }  // after clamp_alpha
  [[nodiscard]] const Moments& moments() const { return moments_; }
  [[nodiscard]] const Centering& centering() const { return centering_; }
  [[nodiscard]] const Matrix& rhs() const { return rhs_; }

  // The iterate with x = 0.
  [[nodiscard]] Iterate make_initial_iterate() const;

  // directions A. In the dual form, also sets direction_weights = directions H.
  Matrix multiply(const Matrix& directions, NormalEquations& equations,
                  Matrix& direction_weights) const;

  // vectors M^-1, centered.
  [[nodiscard]] Matrix precondition(const Matrix& vectors, const NormalEquations& equations) const;

  // Adds a step that is assumed to make the residual zero.
  Iterate apply_final_step(Iterate iterate, const Matrix& step, NormalEquations& equations) const;

  // Makes linearly dependent outputs, such as centered classes, exactly dependent in an inexact
  // solution too. Otherwise its errors would raise the rank of the output weights.
  void enforce_output_dependence();

  [[nodiscard]] OutputCombination compute_output_combination(const Iterate& iterate) const;

  // For each solution, its fitted values F (dual) or H^T F (primal), without a pass over the rows.
  [[nodiscard]] Matrix compute_gram_products(const Iterate& iterate) const;
  [[nodiscard]] const Matrix& get_weights(const Iterate& iterate) const {
    return is_dual() ? iterate.dual_weights : iterate.solution;
  }
  [[nodiscard]] RidgeFit make_fit(const Iterate& iterate) const;

 private:
  void compute_dual_rhs(const SufficientStatistics& statistics, NormalEquations& equations);
  // Removes from dual vectors the one direction that the centered rows do not span.
  void center(Matrix& vectors) const;

  RidgeOptions options_;
  Moments moments_;
  Matrix rhs_;
  // Onto the span of the outputs, so it leaves their right-hand sides unchanged.
  std::optional<Matrix> projector_;
  // `left` is mean - shift in the primal form, and sqrt(w) / |sqrt(w)| in the dual.
  Centering centering_;
};

}  // namespace telm
