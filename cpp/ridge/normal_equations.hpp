// The interface between the ridge solver and whatever holds the large matrices: H, its Gram matrix
// G and a factor. Only matrices of about output_count + 1 rows cross it, with one vector per row.
// H and Z are defined in sufficient_statistics.hpp.
//
// The system matrix is A = G - (left^T right + right^T left) + alpha I, and M is the matrix that is
// factored. M is A in a direct solve, and otherwise any positive definite approximation of it.
#pragma once

#include <memory>

#include "kernels/gram.hpp"
#include "ridge/defaults.hpp"
#include "ridge/sample_statistics.hpp"
#include "ridge/sufficient_statistics.hpp"

namespace telm {

// The rank-two update that turns G into the Gram matrix of the centered rows.
struct Centering {
  Row left;
  Row right;
};

// For a matrix V of row vectors.
enum class Product : std::uint8_t {
  rows,             // V H
  rows_transposed,  // V H^T
  gram,             // V H^T H
};

// How close M is to A. A rounded Gram matrix has an additive error; a sketched or low-rank one has
// a multiplicative error, and needs more iterations.
struct PreconditionerInfo {
  Arithmetic arithmetic = Arithmetic::floating;  // in which M's Gram matrix was accumulated
  double error_norm = 0;                         // an estimate of the additive error's norm
  // A bound c >= 1 with M <= c A, apart from the additive error. The solver multiplies by c each
  // error estimate in which M^-1 stands for A^-1.
  double spectral_bound = 1;
  int max_iterations = kMaxSolverIterations;
  double min_convergence_rate = kMinConvergenceRate;
};

// The solver calls accumulate, then factorize, and then the others. In the dual form it also calls
// multiply before factorize.
class NormalEquations {
 public:
  NormalEquations() = default;
  virtual ~NormalEquations() = default;
  NormalEquations(const NormalEquations&) = delete;
  NormalEquations& operator=(const NormalEquations&) = delete;

  // The first pass over the rows. Keeps G, or its approximation.
  virtual SufficientStatistics accumulate() = 0;

  // Factors M. Returns false if it is not positive definite.
  [[nodiscard]] virtual bool factorize(const Centering& centering, double alpha) = 0;

  // rhs M^-1
  [[nodiscard]] virtual Matrix solve(const Matrix& rhs) const = 0;

  // One pass over the rows, never over an approximation of them.
  virtual Matrix multiply(Product product, const Matrix& vectors) = 0;

  // The remaining methods are called only with RowPrecision::float32.

  [[nodiscard]] virtual PreconditionerInfo get_preconditioner_info() const = 0;

  // The root mean square error of an entry of H as `multiply` uses it; 0 with rows in double.
  [[nodiscard]] virtual double get_rounding_error() const = 0;

  // Makes `multiply` use rows in double and returns their statistics. Keeps the factor.
  virtual SufficientStatistics switch_to_double_rows() = 0;
};

struct NormalEquationsOptions {
  Form form = Form::primal;
  CrossMoment cross_moment = CrossMoment::needed;
  RowPrecision precision = RowPrecision::float64;  // float64 requests a direct solve
  double alpha = 0;  // before clamping; only a hint for choosing the approximation
};

// Performs every pass that the solver makes over a design's rows. See Design::set_backend.
class RidgeBackend {
 public:
  RidgeBackend() = default;
  virtual ~RidgeBackend() = default;
  RidgeBackend(const RidgeBackend&) = delete;
  RidgeBackend& operator=(const RidgeBackend&) = delete;

  [[nodiscard]] virtual SampleStatistics compute_sample_statistics(
      const Design& design, const SampleOptions& options) const = 0;

  // H uses sample.shift. `design` and `sample` must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<NormalEquations> make_normal_equations(
      const Design& design, const SampleStatistics& sample,
      const NormalEquationsOptions& options) const = 0;
};

}  // namespace telm
