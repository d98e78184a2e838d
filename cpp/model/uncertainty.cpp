#include "model/uncertainty.hpp"

#include "data/column_statistics.hpp"
#include "data/row_statistics.hpp"
#include "model/defaults.hpp"

namespace telm {
namespace {

// rows x kRowNormCount.
Matrix compute_uncertainty_norms(const FeatureMatrix& features, const Scaling& scaling,
                                 const Row& center) {
  const Scaling recentered{.norm = scaling.norm, .center = center, .scale = scaling.scale};
  Matrix norms = Matrix::Zero(features.rows, kRowNormCount);
  norms.col(0) = compute_scaled_squared_norms(features, recentered);
  norms.col(1) = compute_scaled_roughness(features, recentered);
  if (scaling.norm != RowNorm::none) {
    const Scaling identity{.norm = RowNorm::none,
                           .center = Row::Zero(features.cols),
                           .scale = Row::Ones(features.cols)};
    norms.col(2) = compute_scaled_squared_norms(features, identity);
  }
  return norms;
}

Row replace_nonfinite_with_zero(const Row& values) {
  return values.array().isFinite().select(values, 0.0);
}

Row compute_error_std(const Row& error_variances) {
  return (kVarianceInflation * error_variances).cwiseSqrt();
}

}  // namespace

Uncertainty make_source_uncertainty(const Dataset& sample, const Scaling& scaling,
                                    const Row& error_variances) {
  const Row center =
      compute_column_statistics(sample.features, scaling.norm, sample.labels.sample_weight).mean;
  const Matrix norms = compute_uncertainty_norms(sample.features, scaling, center);
  return {.error_std = compute_error_std(error_variances),
          .center = center,
          .reference_norms = replace_nonfinite_with_zero(
              compute_weighted_mean(norms, sample.get_sample_weights()))};
}

Uncertainty make_target_uncertainty(const Uncertainty& source, const Scaling& source_scaling,
                                    const Scaling& target_scaling, const FeatureMatrix& sample,
                                    const Row& error_variances) {
  // Solves target_scaling(center) = source_scaling(source.center).
  const Row scaled_center =
      (source.center - source_scaling.center).cwiseProduct(source_scaling.scale);
  const Row center = target_scaling.center +
                     replace_nonfinite_with_zero(scaled_center.cwiseQuotient(target_scaling.scale));
  const Matrix norms = compute_uncertainty_norms(sample, target_scaling, center);
  Row reference_norms = source.reference_norms;
  for (Index k = 0; k < kRowNormCount; ++k) {
    reference_norms[k] = std::max(reference_norms[k], compute_positive_median(norms.col(k)));
  }
  return {.error_std = compute_error_std(error_variances),
          .center = center,
          .reference_norms = replace_nonfinite_with_zero(reference_norms)};
}

void write_prediction_std(Strided<double> out, const FeatureMatrix& features,
                          const Scaling& scaling, const Uncertainty& uncertainty) {
  const Matrix norms = compute_uncertainty_norms(features, scaling, uncertainty.center);
  for (Index i = 0; i < features.rows; ++i) {
    double variance_factor = 1;
    for (Index k = 0; k < kRowNormCount; ++k) {
      if (const double reference = uncertainty.reference_norms[k]; reference > 0) {
        variance_factor =
            std::max(variance_factor, norms(i, k) / reference / kMaxInDistributionNormRatio);
      }
    }
    map(out).row(i) = std::sqrt(variance_factor) * uncertainty.error_std;
  }
}

}  // namespace telm
