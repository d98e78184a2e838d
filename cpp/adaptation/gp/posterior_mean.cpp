#include "adaptation/gp/posterior_mean.hpp"

#include "adaptation/defaults.hpp"

namespace telm {
namespace {

// The features (sqrt(v_u) u, sqrt(v_z) z, sqrt(v_f / C) f), whose dot products are k - v_0, with
// the outputs y - rho f.
class KernelFeatureDesign final : public DesignOf<KernelFeatureDesign> {
 public:
  KernelFeatureDesign(const Design& design, const PriorStandardization& standardization,
                      const GpPrior& prior)
      : DesignOf({.row_count = design.shape().row_count,
                  .feature_count = design.shape().feature_count + standardization.output_count(),
                  .output_count = standardization.output_count(),
                  .flops_per_row = design.shape().flops_per_row +
                                   double(design.shape().feature_count *
                                          (standardization.output_count() + 24))}),
        design_(design),
        standardization_(standardization),
        source_scale_(prior.source_scale),
        node_factors_(std::sqrt(prior.nonlinear_variance) * standardization.node_scale),
        score_factor_(std::sqrt(prior.score_variance / double(standardization.output_count()))),
        source_weights_(standardization.source_weights * standardization.node_scale.asDiagonal()) {
    node_factors_.tail(standardization.n_linear) *=
        std::sqrt(prior.linear_variance / prior.nonlinear_variance);
  }

  void prepare(bool use_float64) const override {
    design_.prepare(use_float64);
    if (use_float64) {
      pack_source_weights<double>();
    } else {
      pack_source_weights<float>();
    }
  }

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    const Strided<T> activations = out.col_range(0, node_factors_.size());
    RowMetadata metadata = design_.read(indices, activations);
    map(activations).rowwise() -= RowOf<T>(standardization_.center.features.cast<T>());
    Matrix scores(out.rows, standardization_.output_count());
    multiply<double>(scores, activations, std::get<Panels<T>>(packed_weights_));
    scores.rowwise() += standardization_.source_intercept;
    map(activations).array().rowwise() *= RowOf<T>(node_factors_.cast<T>()).array();
    map(out).rightCols(scores.cols()) = (score_factor_ * scores).cast<T>();
    metadata.y.rowwise() -= standardization_.center.y;
    metadata.y = metadata.y * standardization_.output_scale.cwiseInverse().asDiagonal() -
                 source_scale_ * scores;
    metadata.sample_weight /= standardization_.mean_sample_weight;
    metadata.rounding_error *= node_factors_.maxCoeff();
    return metadata;
  }

  // Converts a fit of this design to a model of the original hidden outputs and y.
  [[nodiscard]] OutputLayer make_output_layer(const RidgeFit& fit) const {
    Matrix score_coefficients =
        score_factor_ * fit.output_weights.rightCols(standardization_.output_count());
    score_coefficients.diagonal().array() += source_scale_;
    Matrix output_weights = matmul(score_coefficients, source_weights_);
    output_weights +=
        fit.output_weights.leftCols(output_weights.cols()) * node_factors_.asDiagonal();
    output_weights = standardization_.output_scale.asDiagonal() * output_weights;
    const Row standardized_intercept =
        fit.intercept + matmul(standardization_.source_intercept, score_coefficients.transpose());
    Row intercept = standardized_intercept.cwiseProduct(standardization_.output_scale) +
                    standardization_.center.y -
                    matmul(standardization_.center.features, output_weights.transpose());
    return {.output_weights = std::move(output_weights),
            .intercept = std::move(intercept),
            .solver_summary = fit.summary};
  }

  // The solver's error estimate omits float32's error in f, which grows with the source's weights.
  [[nodiscard]] bool can_score_in_float32() const {
    const Column norms = source_weights_.rowwise().norm();
    return norms.maxCoeff() <= kMaxFloatWeightNorm;
  }

 private:
  template <class T>
  void pack_source_weights() const {
    auto& panels = std::get<Panels<T>>(packed_weights_);
    if (panels.row_count() == 0) panels = Panels<T>(MatrixOf<T>(source_weights_.cast<T>()));
  }

  const Design& design_;
  const PriorStandardization& standardization_;
  double source_scale_;
  Row node_factors_;
  double score_factor_;
  Matrix source_weights_;  // from the centered, unscaled hidden outputs to the standardized f
  mutable std::tuple<Panels<float>, Panels<double>> packed_weights_;
};

// If y - rho f is much larger than y, the fit mostly cancels f, which amplifies its relative error.
AccuracyRequirement get_gp_accuracy_requirement(const RidgeFit& fit) {
  const double residual_scale =
      (fit.moments.compute_y_std() + fit.moments.y_mean.cwiseAbs()).maxCoeff();
  const Index output_count = fit.output_weights.rows();
  return {.combinations = Matrix::Identity(output_count, output_count),
          .error_amplification = kGpCancellationSafetyFactor * std::max(residual_scale, 1.0)};
}

}  // namespace

OutputLayer fit_posterior_mean(const Design& design, const PriorStandardization& standardization,
                               const GpPrior& prior, Form form, bool use_mixed_precision) {
  const KernelFeatureDesign features(design, standardization, prior);
  const RidgeOptions options{
      .alpha = prior.noise_variance,
      .intercept_alpha = prior.noise_variance / prior.intercept_variance,
      .form = form,
      .use_mixed_precision = use_mixed_precision && features.can_score_in_float32(),
      .cross_moment = CrossMoment::not_needed};
  return features.make_output_layer(solve_ridge(features, options, get_gp_accuracy_requirement));
}

}  // namespace telm
