#include "adaptation/objective/basis_prior.hpp"

#include "adaptation/defaults.hpp"
#include "linalg/jitter.hpp"
#include "platform/format_number.hpp"

namespace telm {
namespace {

// By power iteration.
double estimate_max_eigenvalue(const Matrix& symmetric) {
  Row vector = symmetric.diagonal().transpose() + symmetric.row(0);
  for (int iteration = 0; iteration < kPowerIterations; ++iteration) {
    vector = matmul(vector.stableNormalized(), symmetric);
  }
  return vector.stableNorm();
}

// In a direction where the source has almost no variance, the rounding error of the other entries
// can exceed any relative jitter. So a multiple of the largest entry is added as far as needed.
Matrix factor_basis_precision(const Matrix& precision, const TransferParameters& parameters) {
  const double max_abs = precision.cwiseAbs().maxCoeff();
  for (double jitter = 0;; jitter = std::max(100 * jitter, kMinFallbackJitter)) {
    Matrix factor = precision;
    factor.diagonal().array() += jitter * max_abs;
    if (try_factor_cholesky(factor)) return factor;
    if (jitter > kMaxFallbackJitter) {
      throw std::invalid_argument(
          "the prior's precision matrix overflowed: source_weight=" +
          format_number(parameters.source_weight) +
          " or alignment_weight=" + format_number(parameters.alignment_weight) + " is too large");
    }
  }
}

}  // namespace

void BasisPrior::whiten_rows(Matrix& coordinates) const {
  if (precision_factor.rows() > 0) solve_forward<double>(precision_factor, coordinates);
}

BasisPriorTerms::BasisPriorTerms(const SourceStatistics& source, Alignment alignment)
    : alignment_residual_gram_(Matrix::Zero(source.basis.rows(), source.basis.rows())),
      source_gram_(source.fitted_gram),
      source_cross_moment_(source.fitted_cross) {
  const Index rank = source.basis.rows();
  if (alignment == Alignment::projection || rank == 0) return;  // A = I in the basis
  const Matrix alignment_matrix = matmul(source.coefficients.transpose(), source.coefficients);
  const Matrix residual = Matrix::Identity(rank, rank) - alignment_matrix;
  alignment_residual_gram_ = matmul(residual, residual);
  source_gram_ = matmul(matmul(alignment_matrix, source_gram_), alignment_matrix);
  source_cross_moment_ = matmul(source_cross_moment_, alignment_matrix);
  squared_alignment_norm_ =
      std::max(std::pow(estimate_max_eigenvalue(alignment_matrix), 2), kMinSquaredAlignmentNorm);
  if (!alignment_residual_gram_.allFinite() || !source_gram_.allFinite()) {
    throw std::invalid_argument(
        "y is too large in magnitude for alignment='paper': its standard deviation is " +
        format_number(source.moments.compute_y_std().maxCoeff()) + "; rescale it");
  }
}

BasisPrior BasisPriorTerms::make_prior(const TransferParameters& parameters) const {
  // P = gamma (I - A)^2 + lambda A F^T F A + alpha I, and mean = lambda Y_S^T F A P^-1.
  Matrix precision = parameters.alignment_weight * alignment_residual_gram_ +
                     parameters.source_weight * source_gram_;
  BasisPrior prior{.precision_factor = {}, .mean = parameters.source_weight * source_cross_moment_};
  if (precision.rows() == 0) return prior;
  add_relative_jitter(precision, kPrecisionJitter);
  precision.diagonal().array() +=
      std::max(parameters.alpha, kMinBasisAlphaFraction * parameters.l2_penalty());
  prior.precision_factor = factor_basis_precision(precision, parameters);
  solve_cholesky<double>(prior.precision_factor, prior.mean);
  return prior;
}

Shift get_source_center(const SourceStatistics& source) {
  const double factor = source.is_centered ? 1 : 0;
  return {.features = factor * source.moments.mean, .y = factor * source.moments.y_mean};
}

TransferParameters clamp_transfer_alpha(TransferParameters parameters,
                                        const SourceStatistics& source, Index row_count) {
  const double l2_penalty = parameters.l2_penalty();
  parameters.alpha +=
      clamp_alpha(l2_penalty, source.hidden_variance() * double(row_count)) - l2_penalty;
  return parameters;
}

}  // namespace telm
