#include "selection/leave_one_out.hpp"

#include "kernels/cholesky.hpp"
#include "ridge/ridge.hpp"
#include "selection/defaults.hpp"

namespace telm {
namespace {

Buffer<double> compute_upper_gram(Strided<const double> operand) {
  Buffer<double> gram(operand.rows, operand.rows);
  update_gram(gram.view(), operand, Update::assign);
  return gram;
}

// The operand is divided by sqrt(variance) during the product, to stay within float's range.
Buffer<double> compute_upper_gram_in_float(Strided<const double> operand, double variance) {
  const Index size = operand.rows;
  const Buffer<float> float_operand(size, operand.cols);
  parallel_for(size, estimate_pass_flops(size, operand.cols), [&](Index i) {
    map(float_operand.view()).row(i) =
        (map(operand).row(i) * (1 / std::sqrt(variance))).cast<float>();
  });
  const Buffer<float> float_gram(size, size);
  update_gram<float>(float_gram.view(), float_operand.view(), Update::assign);
  Buffer<double> gram(size, size);
  parallel_for(size, estimate_pass_flops(size, size), [&](Index i) {
    map(gram.view()).row(i).tail(size - i) =
        variance * map(float_gram.view()).row(i).tail(size - i).cast<double>();
  });
  return gram;
}

}  // namespace

LeaveOneOut::LeaveOneOut(const RowMetadata& metadata, bool fit_intercept, bool allow_float)
    : fit_intercept_(fit_intercept),
      allow_float_(allow_float),
      y_(metadata.y),
      sample_weight_(metadata.sample_weight / metadata.sample_weight.mean()),
      sqrt_weights_(sample_weight_.cwiseSqrt()) {
  Matrix centered = y_;
  if (fit_intercept) {
    centered.rowwise() -= y_.row(0);  // a constant output becomes exactly zero
    centered.rowwise() -= compute_weighted_mean(centered, sample_weight_);
  }
  weighted_y_ = transpose(Matrix(sqrt_weights_.asDiagonal() * centered));
}

LeaveOneOut::LeaveOneOut(StoredDesign& design, Options options)
    : LeaveOneOut(design.metadata(), options.fit_intercept, options.allow_float) {
  linear_node_count_ = options.linear_node_count;
  group_starts_.assign(options.group_starts.begin(), options.group_starts.end());
  const Strided<double> features = design.features();
  const Row mean = compute_weighted_mean(features, sample_weight_);
  const Index linear_count = options.linear_node_count;
  const Index nonlinear_count = features.cols - linear_count;
  Matrix squared_norms(features.rows, 2);
  parallel_for(features.rows, 2 * estimate_pass_flops(features.rows, features.cols), [&](Index i) {
    auto row = map(features).row(i);
    row = (row - mean) * sqrt_weights_[i];
    squared_norms.row(i) << row.head(nonlinear_count).squaredNorm(),
        row.tail(linear_count).squaredNorm();
    if (!fit_intercept_) row += sqrt_weights_[i] * mean;
  });
  // The primal form needs a triangular solve per row, so it is faster only well above rows = cols.
  const bool use_dual = !group_starts_.empty() || 2 * features.rows <= 3 * features.cols;
  for (const std::size_t block : {kNonlinear, kLinear}) {
    const Index first = block == kLinear ? nonlinear_count : 0;
    const Index count = block == kLinear ? linear_count : nonlinear_count;
    const double variance = squared_norms.col(Index(block)).mean();
    if (has_row_variance(variance, mean.segment(first, count))) variances_[block] = variance;
    const Strided<double> columns = features.col_range(first, count);
    if (use_dual) {
      pending_blocks_[block] = columns;
    } else {
      map(columns) /= std::sqrt(variances_[block]);
    }
  }
  if (use_dual) return;
  primal_features_ = map(features);
  primal_rhs_ = matmul(weighted_y_, primal_features_);
  grams_[kNonlinear] = compute_upper_gram(features.transposed());
  allow_float_ = false;  // I - V^T V suffers from cancellation, and the system is small
}

LeaveOneOut::LeaveOneOut(const RowMetadata& metadata, const Matrix& nonlinear_kernel,
                         const Matrix& linear_kernel)
    : LeaveOneOut(metadata, /*fit_intercept=*/true, /*allow_float=*/true) {
  constexpr double kMinRelativeVariance = 1e-12;  // less is the rounding error of centering
  for (const std::size_t block : {kNonlinear, kLinear}) {
    // gram_ij = sqrt(w_i w_j) (kernel_ij - mean_i - mean_j + grand_mean).
    const Matrix& kernel = block == kLinear ? linear_kernel : nonlinear_kernel;
    const Index size = kernel.rows();
    const Row means = compute_weighted_mean(kernel, sample_weight_);
    const double grand_mean = means.dot(sample_weight_) / double(size);
    grams_[block] = Buffer<double>(size, size);
    auto gram = map(grams_[block].view());
    for (Index i = 0; i < size; ++i) {
      gram.row(i).tail(size - i) =
          ((kernel.row(i).array() - means.array() - means[i] + grand_mean) * sqrt_weights_.array() *
           sqrt_weights_[i])
              .tail(size - i);
    }
    const double variance = gram.diagonal().mean();
    if (variance > kMinRelativeVariance * std::abs(grand_mean)) variances_[block] = variance;
  }
}

bool LeaveOneOut::uses_float(SearchPoint point) const {
  return allow_float_ && point.log10_alpha >= kMinFloatLog10Alpha;
}

double LeaveOneOut::get_gram_scale(std::size_t block) const {
  return is_dual() ? 1 / variances_[block] : 1;
}

void LeaveOneOut::prepare(SearchPoint point) {
  const bool use_float = uses_float(point);
  if (use_float && grams_[kNonlinear].view().rows > 0) return;
  for (const std::size_t block : {kNonlinear, kLinear}) {
    Strided<const double>& features = pending_blocks_[block];
    if (features.cols == 0) continue;
    grams_[block] = use_float ? compute_upper_gram_in_float(features, variances_[block])
                              : compute_upper_gram(features);
    if (!use_float) features = {};
  }
}

double LeaveOneOut::estimate_residual_flops() const {
  const auto size = double(grams_[kNonlinear].view().rows);
  return size * size * (double(y_.rows() + 2 * y_.cols()) + 50);
}

template <class T>
PanelCholesky<T> LeaveOneOut::factorize(SearchPoint point) const {
  const Strided<const double> nonlinear = grams_[kNonlinear].view();
  const bool has_linear_gram = grams_[kLinear].view().rows > 0;
  const Strided<const double> linear = has_linear_gram ? grams_[kLinear].view() : nonlinear;
  const Index size = nonlinear.rows;
  const double ratio = point.linear_ratio;
  const double nonlinear_scale = get_gram_scale(kNonlinear) / (1 + ratio);
  const double linear_scale = has_linear_gram ? get_gram_scale(kLinear) * ratio / (1 + ratio) : 0;
  const double alpha = clamp_alpha(std::pow(10, point.log10_alpha),
                                   get_gram_scale(kNonlinear) * map(nonlinear).trace());
  // Centering puts u = sqrt_weights_ / sqrt(rows) in the null space of K. Adding u u^T gives it the
  // eigenvalue 1, which improves the condition number.
  const Row null_vector =
      is_dual() && fit_intercept_ ? Row(sqrt_weights_ / std::sqrt(size)) : Row::Zero(size);
  const Index first_linear_index = is_dual() ? size : size - linear_node_count_;
  const auto fill_panel = [&, nonlinear_scale, linear_scale](Strided<T> columns, Index first) {
    const Index end = columns.rows;
    for (Index i = 0; i < end; ++i) {
      const Index next_panel_width = std::min(columns.cols, size - end);
      prefetch(nonlinear.block(i, end, 1, next_panel_width));
      prefetch(linear.block(i, end, 1, next_panel_width));
      const Index begin = std::max(i, first);
      T* __restrict out = columns.at(i, begin - first);
      const double* nonlinear_row = nonlinear.at(i, begin);
      const double* linear_row = linear.at(i, begin);
      const double* u = null_vector.data() + begin;
      const double u_i = null_vector[i];
      for (Index j = 0; j < end - begin; ++j) {
        out[j] = T(nonlinear_scale * nonlinear_row[j] + linear_scale * linear_row[j] + u_i * u[j]);
      }
      // The primal form applies the ratio through the linear block's regularization.
      if (i >= first) out[0] += T(i < first_linear_index ? alpha : alpha / ratio);
    }
  };
  return {size, std::cref(fill_panel)};
}

// Let U be the system's Cholesky factor. Up to the intercept's rank-one term,
//   dual:    V = U^-T,      I - S = alpha V^T V, where alpha cancels in the residuals;
//   primal:  V = U^-T H^T,  I - S = I - V^T V / (1 + linear_ratio).
template <class T>
Matrix LeaveOneOut::compute_residuals_as(SearchPoint point) const {
  const Index row_count = y_.rows();
  const PanelCholesky<T> factor = factorize<T>(point);
  const ScaledRows<T> rhs(is_dual() ? weighted_y_ : primal_rhs_);
  MatrixOf<T> v_times_y(rhs.rows.cols(), rhs.rows.rows());
  factor.solve_forward(rhs.rows, [&](Strided<const T> columns, Index first) {
    copy_matrix(Strided<T>(v_times_y).col_range(first, columns.cols), columns);
  });
  Matrix residuals(v_times_y.cols(), row_count);  // y^T V^T V at first
  Row diagonal(row_count);                        // diag(V^T V) at first
  const auto multiply_v_panel = [&](Strided<const T> columns, Index first) {
    multiply<double, T>(residuals.middleCols(first, columns.cols),
                        v_times_y.bottomRows(columns.rows).transpose(), columns);
    RowOf<T> squared_norms = RowOf<T>::Zero(columns.cols);
    for (Index i = 0; i < columns.rows; ++i) squared_norms += map(columns).row(i).cwiseAbs2();
    diagonal.segment(first, columns.cols) = squared_norms.template cast<double>();
  };
  if (is_dual()) {
    factor.invert(multiply_v_panel);
    residuals = rhs.scales.asDiagonal() * residuals;
  } else if constexpr (std::is_same_v<T, double>) {
    factor.solve_forward(primal_features_, multiply_v_panel);
    residuals = weighted_y_ - residuals / (1 + point.linear_ratio);
    diagonal = 1 - diagonal.array() / (1 + point.linear_ratio);
  }
  if (fit_intercept_) {
    // The term u u^T, divided in the dual form by its eigenvalue 1 + alpha.
    const double eigenvalue = is_dual() ? 1 + std::pow(10, point.log10_alpha) : 1;
    diagonal -= sample_weight_ / (double(row_count) * eigenvalue);
  }
  residuals *= diagonal.cwiseProduct(sqrt_weights_).cwiseInverse().asDiagonal();
  return transpose(residuals);
}

// The dual form, in double. A = V^T V - u u^T / (1 + alpha) is proportional to I - S.
Matrix LeaveOneOut::compute_group_residuals(SearchPoint point) const {
  const Index row_count = y_.rows();
  Matrix v_transposed = Matrix::Zero(row_count, row_count);
  factorize<double>(point).invert([&](Strided<const double> columns, Index first) {
    v_transposed.block(first, first, columns.cols, columns.rows) = map(columns).transpose();
  });
  const Matrix dual = matmul(matmul(weighted_y_, v_transposed), v_transposed.transpose());
  const double intercept_factor =
      fit_intercept_ ? 1 / (double(row_count) * (1 + std::pow(10, point.log10_alpha))) : 0;
  Matrix residuals(row_count, y_.cols());
  for (std::size_t k = 0; k + 1 < group_starts_.size(); ++k) {
    const Index first = group_starts_[k];
    const Index count = group_starts_[k + 1] - first;
    const Row sqrt_weights = sqrt_weights_.segment(first, count);
    Matrix block = compute_gram(v_transposed.block(first, first, count, row_count - first));
    block -= intercept_factor * matmul(sqrt_weights.transpose(), sqrt_weights);
    factor_cholesky<double>(block);
    Matrix solutions = dual.middleCols(first, count);
    solve_cholesky<double>(block, solutions);
    residuals.middleRows(first, count) =
        sqrt_weights.cwiseInverse().asDiagonal() * solutions.transpose();
  }
  return residuals;
}

Matrix LeaveOneOut::compute_residuals(SearchPoint point) const {
  try {
    if (!group_starts_.empty()) return compute_group_residuals(point);
    return uses_float(point) ? compute_residuals_as<float>(point)
                             : compute_residuals_as<double>(point);
  } catch (const NotPositiveDefinite&) {
    return Matrix::Constant(y_.rows(), y_.cols(), std::numeric_limits<double>::infinity());
  }
}

}  // namespace telm
