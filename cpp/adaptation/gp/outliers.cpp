#include "adaptation/gp/outliers.hpp"

#include "adaptation/defaults.hpp"
#include "source/gp/marginal_likelihood.hpp"

namespace telm {
namespace {

// Updates K^-1 for K_ii += variance, by the Sherman-Morrison formula.
void add_noise_variance(Matrix& precision, Index index, double variance) {
  const Row column = precision.row(index);
  const double factor = 1 / (1 / variance + column[index]);
  for (Index i = 0; i < precision.rows(); ++i) precision.row(i) -= factor * column[i] * column;
  // In closed form, since for a large variance the subtraction leaves only rounding error here.
  precision.col(index) = precision.row(index) = column / (1 + variance * column[index]);
}

// The noise variance to add to each row. `residuals` are outputs x rows.
Row estimate_outlier_variances(Matrix precision, const Matrix& residuals) {
  const Index row_count = precision.rows();
  Row added_variances = Row::Zero(row_count);
  for (Index iteration = 0; iteration < (row_count + 1) / kMinRowsPerOutlier; ++iteration) {
    // With a = K^-1 r, row i's squared studentized leave-one-out residual is a_i^2 / (K^-1)_ii.
    const Matrix dual_coef = matmul(residuals, precision);
    const Row studentized_sq =
        dual_coef.cwiseAbs2().colwise().mean().cwiseQuotient(precision.diagonal().transpose());
    Index index = 0;
    const double max_studentized_sq = studentized_sq.maxCoeff(&index);
    // The other rows' mean, with the prior's expected value of 1 counted as one more row.
    const double mahalanobis_sq =
        dual_coef.cwiseProduct(residuals).sum() / double(dual_coef.rows());
    const double reference_sq =
        (1 + std::max(mahalanobis_sq - max_studentized_sq, 0.0)) / double(row_count);
    if (!(max_studentized_sq > kOutlierThreshold * kOutlierThreshold * reference_sq)) break;
    const double variance =
        max_studentized_sq / precision(index, index) / std::min(reference_sq, 1.0);
    added_variances[index] += variance;
    add_noise_variance(precision, index, variance);
  }
  return added_variances;
}

void subtract_row_medians(Matrix& values) {
  for (Index i = 0; i < values.rows(); ++i) {
    Row sorted = values.row(i);
    if (!is_finite(sorted)) continue;
    std::sort(sorted.begin(), sorted.end());
    values.row(i).array() -= (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  }
}

// The test's results for a set of rows, which it fills in interleaved blocks.
class OutlierTest {
 public:
  OutlierTest(Index row_count, const PriorStandardization& standardization)
      : standardization_(standardization),
        activations_(row_count,
                     std::min(standardization.node_scale.size() - standardization.n_linear,
                              kMaxPatternNodes)),
        residuals_(row_count, standardization.output_count()),
        sample_weight_(row_count),
        robust_weight_(row_count) {}

  // The block's rows have the indices first, first + step, ... Thread-safe for different blocks.
  void test_block(const StoredDesign& block, const KernelMatrices& kernels, Index first,
                  Index step) {
    const GpPrior outlier_prior{.intercept_variance = 1,
                                .score_variance = kOutlierKernelVariance,
                                .nonlinear_variance = kOutlierKernelVariance,
                                .linear_variance = kOutlierKernelVariance,
                                .noise_variance = standardization_.source_noise_variance};
    const Matrix residuals = kernels.y - kernels.source_scores;
    Matrix centered = residuals;
    // An offset of y beyond the prior's intercept would mask every outlier.
    if (!standardization_.is_classification) subtract_row_medians(centered);
    const Row added_variances = estimate_outlier_variances(
        invert_covariance(kernels.compute_covariance(outlier_prior)), centered);
    for (Index k = 0; k < added_variances.size(); ++k) {
      const Index i = first + k * step;
      activations_.row(i) = map(block.features()).row(k).head(activations_.cols());
      residuals_.row(i) = residuals.col(k);
      // sigma^2 / robust weight = sigma^2 / weight + added variance.
      const double weight = kernels.sample_weight[k];
      sample_weight_[i] = weight;
      robust_weight_[i] = weight / (1 + weight * added_variances[k] / outlier_prior.noise_variance);
    }
  }

  // After all the blocks.
  [[nodiscard]] std::vector<double> finish_weights() {
    restore_patterns();
    const Column weights =
        standardization_.mean_sample_weight * robust_weight_.cwiseMax(kMinRelativeSampleWeight);
    return {weights.begin(), weights.end()};
  }

 private:
  [[nodiscard]] bool has_similar_residual(Index row, Index other) const {
    return (residuals_.row(other) - residuals_.row(row)).norm() <
           kSimilarResidualRatio * residuals_.row(row).norm();
  }

  [[nodiscard]] bool is_supported_by_neighbors(Index row) const {
    Column distances = (activations_.rowwise() - activations_.row(row)).rowwise().squaredNorm();
    Index neighbor = row;
    Index similar_count = 0;
    for (Index k = 0; k < kPatternNeighborCount; ++k) {
      distances[neighbor] = std::numeric_limits<double>::infinity();
      distances.minCoeff(&neighbor);
      similar_count += Index(has_similar_residual(row, neighbor));
    }
    return 2 * similar_count > kPatternNeighborCount;
  }

  // Among many scattered copies of one corrupt value, a few are neighbors by chance. So most of the
  // suspects with a similar residual must have the support of their neighbors too.
  void restore_patterns() {
    std::vector<Index> suspects;
    for (Index i = 0; i < sample_weight_.size(); ++i) {
      if (robust_weight_[i] < sample_weight_[i]) suspects.push_back(i);
    }
    if (std::ssize(suspects) < kPatternNeighborCount) return;
    residuals_.rowwise() -= compute_weighted_mean(residuals_, robust_weight_);
    Column votes(sample_weight_.size());
    parallel_for(
        std::ssize(suspects),
        double(suspects.size()) * estimate_pass_flops(activations_.rows(), activations_.cols()),
        [&](Index k) { votes[suspects[k]] = is_supported_by_neighbors(suspects[k]) ? 1 : -1; });
    for (const Index row : suspects) {
      if (votes[row] < 0) continue;
      double margin = 0;
      for (const Index other : suspects)
        margin += has_similar_residual(row, other) ? votes[other] : 0;
      if (margin >= 0) robust_weight_[row] = sample_weight_[row];
    }
  }

  const PriorStandardization& standardization_;
  Matrix activations_;  // of the leading nonlinear nodes
  Matrix residuals_;    // y - f, rows x outputs
  Column sample_weight_;
  Column robust_weight_;
};

// Interleaved, since outliers are often consecutive.
std::vector<Index> make_interleaved_indices(Index row_count, Index first, Index step) {
  std::vector<Index> indices;
  for (Index i = first; i < row_count; i += step) indices.push_back(i);
  return indices;
}

}  // namespace

std::vector<double> compute_robust_weights(const StoredDesign& design,
                                           const KernelMatrices& kernels,
                                           const PriorStandardization& standardization) {
  OutlierTest test(design.shape().row_count, standardization);
  test.test_block(design, kernels, 0, 1);
  return test.finish_weights();
}

std::vector<double> compute_robust_weights(const Design& design,
                                           const PriorStandardization& standardization) {
  const auto& shape = design.shape();
  std::vector<double> robust_weights(shape.row_count);
  design.prepare(true);
  const Index set_count = ceil_div(shape.row_count, kMaxPatternRows);
  for (Index set = 0; set < set_count; ++set) {
    const Index row_count = ceil_div(shape.row_count - set, set_count);
    const Index block_count = ceil_div(row_count, kMaxLikelihoodRows);
    const double flop_count =
        double(row_count) * double(kMaxLikelihoodRows * (shape.feature_count + kMaxLikelihoodRows));
    OutlierTest test(row_count, standardization);
    parallel_for(block_count, flop_count, [&](Index index) {
      const StoredDesign block(design,
                               make_interleaved_indices(shape.row_count, set + index * set_count,
                                                        block_count * set_count));
      test.test_block(block, KernelMatrices(block, standardization), index, block_count);
    });
    const std::vector<double> weights = test.finish_weights();
    for (Index k = 0; k < row_count; ++k) robust_weights[set + k * set_count] = weights[k];
  }
  return robust_weights;
}

}  // namespace telm
