#include "ridge/centered_system.hpp"

#include "linalg/whitening.hpp"

namespace telm {
namespace {

// mean - shift.features
Row compute_mean_offset(const SufficientStatistics& statistics, double total_weight) {
  return statistics.cross_moment.bottomRows(1) / total_weight;
}

}  // namespace

Matrix OutputCombination::to_matrix() const {
  const Index row_count = mean_coefficients.size();
  const Index output_count = projector ? projector->cols() : row_count;
  Matrix matrix = Matrix::Identity(row_count, output_count + 1);
  if (projector) matrix.leftCols(output_count) = *projector;
  matrix.col(output_count) = mean_coefficients;
  return matrix;
}

Matrix OutputCombination::apply(const Matrix& solutions) const {
  if (projector) return matmul(to_matrix(), solutions);
  const Index output_count = mean_coefficients.size();
  Matrix combined(output_count, solutions.cols());
  for (Index c = 0; c < output_count; ++c) {
    combined.row(c) = solutions.row(c) + mean_coefficients[c] * solutions.row(output_count);
  }
  return combined;
}

OutputCombination OutputCombination::premultiply(const Matrix& left) const {
  const Matrix matrix = matmul(left, to_matrix());
  return {.projector = Matrix(matrix.leftCols(matrix.cols() - 1)),
          .mean_coefficients = matrix.col(matrix.cols() - 1)};
}

Moments center_statistics(const Shift& shift, const SufficientStatistics& statistics) {
  const Index output_count = statistics.y_gram.rows() - 1;
  const double total_weight = statistics.y_gram(output_count, output_count);
  const Row y_offset = statistics.y_gram.row(output_count).head(output_count) / total_weight;
  const Row offset = compute_mean_offset(statistics, total_weight);
  Moments moments{
      .total_weight = total_weight,
      .mean = shift.features + offset,
      .y_mean = shift.y + y_offset,
      .cross_moment = statistics.cross_moment.topRows(statistics.cross_moment.rows() - 1),
      .y_gram = statistics.y_gram.topLeftCorner(output_count, output_count),
      .scatter_trace = std::max(statistics.gram_trace - total_weight * offset.squaredNorm(), 0.0)};
  for (Index c = 0; c < moments.cross_moment.rows(); ++c) {
    moments.cross_moment.row(c) -= total_weight * y_offset[c] * offset;
  }
  for (Index c = 0; c < output_count; ++c) {
    moments.y_gram.row(c) -= total_weight * y_offset[c] * y_offset;
  }
  return moments;
}

CenteredSystem::CenteredSystem(const Shift& shift, const SufficientStatistics& statistics,
                               const RidgeOptions& options)
    : options_(options), moments_(center_statistics(shift, statistics)) {
  const double total_weight = moments_.total_weight;
  centering_.left = compute_mean_offset(statistics, total_weight);
  centering_.right = total_weight / 2 * centering_.left;
  // The second term covers the rounding errors of identical rows, whose trace is about zero.
  options_.alpha = clamp_alpha(
      options.alpha, statistics.gram_trace + 1e-10 * total_weight * moments_.mean.squaredNorm());
  if (is_dual()) return;
  const Index output_count = moments_.y_mean.size();
  rhs_.resize(output_count + 1, moments_.mean.size());
  rhs_.topRows(output_count) = moments_.cross_moment;
  rhs_.row(output_count) = moments_.mean;
}

CenteredSystem::CenteredSystem(const Shift& shift, const SufficientStatistics& statistics,
                               const RidgeOptions& options, NormalEquations& equations)
    : CenteredSystem(shift, statistics, options) {
  if (is_dual()) compute_dual_rhs(statistics, equations);
}

void CenteredSystem::compute_dual_rhs(const SufficientStatistics& statistics,
                                      NormalEquations& equations) {
  auto& [left, right] = centering_;
  const Index output_count = moments_.y_mean.size();
  const double sqrt_total_weight = std::sqrt(moments_.total_weight);
  Matrix vectors(2, left.size());
  vectors.row(0) = moments_.mean;
  vectors.row(1) = sqrt_total_weight * left;
  const Matrix products = equations.multiply(Product::rows_transposed, vectors);

  // With u = left, centering gives (I - u^T u) G (I - u^T u), which is singular along u. That
  // direction gets an eigenvalue large enough that a quantized G's errors along it do not affect
  // the other directions: right = u G - (u G u^T + eigenvalue) u / 2.
  left = statistics.y.row(output_count) / sqrt_total_weight;
  const double eigenvalue = statistics.gram_trace / std::sqrt(double(left.size()));
  right = products.row(1) - (vectors.row(1).squaredNorm() + eigenvalue) / 2 * left;
  rhs_ = statistics.y;
  rhs_.row(output_count) = -products.row(0);
  center(rhs_);
}

void CenteredSystem::center(Matrix& vectors) const {
  if (!is_dual()) return;
  for (auto vector : vectors.rowwise()) vector -= vector.dot(centering_.left) * centering_.left;
}

Iterate CenteredSystem::make_initial_iterate() const {
  Iterate iterate{
      .solution = Matrix::Zero(rhs_.rows(), rhs_.cols()), .dual_weights = {}, .residual = rhs_};
  if (is_dual()) {
    iterate.dual_weights.setZero(rhs_.rows(), moments_.mean.size());
    iterate.dual_weights.bottomRows(1) = moments_.mean;
  }
  return iterate;
}

Matrix CenteredSystem::multiply(const Matrix& directions, NormalEquations& equations,
                                Matrix& direction_weights) const {
  Matrix products;
  if (is_dual()) {
    direction_weights = equations.multiply(Product::rows, directions);
    products = equations.multiply(Product::rows_transposed, direction_weights);
    center(products);
  } else {
    products = equations.multiply(Product::gram, directions);
    for (Index c = 0; c < products.rows(); ++c) {
      products.row(c) -= 2 * directions.row(c).dot(centering_.left) * centering_.right;
    }
  }
  products += alpha() * directions;
  return products;
}

Matrix CenteredSystem::precondition(const Matrix& vectors, const NormalEquations& equations) const {
  Matrix solutions = equations.solve(vectors);
  center(solutions);
  return solutions;
}

Iterate CenteredSystem::apply_final_step(Iterate iterate, const Matrix& step,
                                         NormalEquations& equations) const {
  iterate.solution += step;
  iterate.residual.setZero();
  if (is_dual()) iterate.dual_weights += equations.multiply(Product::rows, step);
  return iterate;
}

void CenteredSystem::enforce_output_dependence() {
  const Matrix& y_gram = moments_.y_gram;
  const Matrix whitening = compute_whitening_matrix(y_gram, y_gram.diagonal());
  if (whitening.rows() == y_gram.rows()) return;
  // With B a basis of the span and D = diag(y_gram)^-1, the projector is B^T (B D B^T)^-1 B D.
  // It is orthogonal for standardized outputs, so it amplifies no error.
  const Column inverse_diagonal = divide_or_zero(Column::Ones(y_gram.rows()), y_gram.diagonal());
  const Matrix basis = matmul(whitening, y_gram);
  const Matrix scaled_basis = basis * inverse_diagonal.asDiagonal();
  const Matrix basis_gram = matmul(scaled_basis, basis.transpose());
  const Matrix basis_whitening = compute_whitening_matrix(basis_gram, basis_gram.diagonal());
  projector_ =
      matmul(matmul(basis_whitening, basis).transpose(), matmul(basis_whitening, scaled_basis));
}

OutputCombination CenteredSystem::compute_output_combination(const Iterate& iterate) const {
  const Matrix& weights = get_weights(iterate);
  const Index output_count = weights.rows() - 1;
  OutputCombination combination{.projector = projector_,
                                .mean_coefficients = Column::Zero(output_count)};
  if (has_free_intercept()) return combination;
  Row mean_scores(output_count + 1);
  for (Index c = 0; c <= output_count; ++c) mean_scores[c] = moments_.mean.dot(weights.row(c));
  // Eliminating the intercept adds (m, y_mean) as one more row, with this inverse weight. By the
  // Sherman-Morrison formula, output c's coefficient is (y_mean_c - m . weights_c) / denominator.
  const double inverse_weight = 1 / moments_.total_weight + 1 / options_.intercept_alpha;
  // The dual expression's first two terms equal m . weights, computed without cancellation.
  const double denominator =
      is_dual() ? weights.row(output_count).squaredNorm() +
                      alpha() * (iterate.solution.row(output_count).squaredNorm() + inverse_weight)
                : mean_scores[output_count] + inverse_weight;
  const Matrix projection = combination.to_matrix();
  for (Index c = 0; c < output_count; ++c) {
    combination.mean_coefficients[c] =
        (moments_.y_mean[c] - projection.row(c).dot(mean_scores)) / denominator;
  }
  return combination;
}

Matrix CenteredSystem::compute_gram_products(const Iterate& iterate) const {
  // G x = A x - alpha x = b - residual - alpha x
  Matrix products = rhs_ - iterate.residual - alpha() * iterate.solution;
  if (is_dual()) products.bottomRows(1) -= rhs_.bottomRows(1);
  return products;
}

RidgeFit CenteredSystem::make_fit(const Iterate& iterate) const {
  const OutputCombination combination = compute_output_combination(iterate);
  RidgeFit fit{.output_weights = combination.apply(get_weights(iterate)),
               .intercept = Row::Zero(moments_.y_mean.size()),
               .moments = moments_,
               .fitted_left = {},
               .fitted_right = combination.apply(compute_gram_products(iterate))};
  fit.fitted_left = is_dual() ? fit.fitted_right : fit.output_weights;
  const double shrinkage =
      moments_.total_weight / (moments_.total_weight + options_.intercept_alpha);
  for (Index c = 0; c < fit.intercept.size() && shrinkage > 0; ++c) {
    fit.intercept[c] =
        shrinkage * (moments_.y_mean[c] - moments_.mean.dot(fit.output_weights.row(c)));
  }
  return fit;
}

}  // namespace telm
