#include "adaptation/objective/alignment.hpp"

#include <optional>

#include "adaptation/defaults.hpp"
#include "adaptation/new_classes.hpp"
#include "model/calibration.hpp"

namespace telm {
namespace {

// The operands of AlignedDesign, packed in the type T.
template <class T>
struct AlignmentOperands {
  RowOf<T> center;
  Panels<T> basis;
  Panels<T> whitening_update;

  AlignmentOperands(const Row& mean, const Matrix& basis_rows, const Matrix& update)
      : center(mean.cast<T>()),
        basis(MatrixOf<T>(basis_rows.cast<T>())),
        whitening_update(MatrixOf<T>(update.cast<T>()).transpose()) {}
};

// The equivalent ridge problem. For a centered row h with the coordinates t = h U^T, the features
// are h + t whitening_update, and the outputs are the centered y - t prior_mean^T.
class AlignedDesign final : public DesignOf<AlignedDesign> {
 public:
  AlignedDesign(const Design& target, const Shift& center, const Matrix& basis,
                Matrix whitening_update, const Matrix& prior_mean)
      : DesignOf({.row_count = target.shape().row_count,
                  .feature_count = basis.cols(),
                  .output_count = prior_mean.rows(),
                  .flops_per_row = target.shape().flops_per_row +
                                   double(basis.cols() * (2 * basis.rows() + 24))}),
        target_(target),
        center_(center),
        basis_(basis),
        whitening_update_(std::move(whitening_update)),
        prior_mean_(prior_mean) {}

  void prepare(bool use_float64) const override {
    target_.prepare(use_float64);
    if (use_float64) {
      pack_operands<double>();
    } else {
      pack_operands<float>();
    }
  }

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): prepare() has packed them
    const AlignmentOperands<T>& operands = std::get<OptionalOperands<T>>(operands_).value();
    RowMetadata metadata = target_.read(indices, out);
    map(out).rowwise() -= operands.center;
    MatrixOf<T> coordinates(out.rows, basis_.rows());
    multiply<T>(coordinates, out, operands.basis);
    multiply(out, coordinates, operands.whitening_update, Update::add);

    Matrix residuals = metadata.y.leftCols(shape().output_count).rowwise() - center_.y;
    multiply<double>(residuals, Matrix(coordinates.template cast<double>()), prior_mean_,
                     Update::subtract);
    metadata.y = std::move(residuals);
    return metadata;
  }

 private:
  template <class T>
  using OptionalOperands = std::optional<AlignmentOperands<T>>;

  template <class T>
  void pack_operands() const {
    auto& operands = std::get<OptionalOperands<T>>(operands_);
    if (!operands) operands.emplace(center_.features, basis_, whitening_update_);
  }

  const Design& target_;
  const Shift& center_;
  const Matrix& basis_;
  Matrix whitening_update_;  // rank x nodes
  Panels<double> prior_mean_;
  mutable std::tuple<OptionalOperands<float>, OptionalOperands<double>> operands_;
};

// With alignment="paper", the prior mean's predictions can be far larger than y. The ridge fit then
// mostly cancels them, which amplifies its relative error by rms(residuals) / rms(Y_S).
double estimate_cancellation_factor(const Moments& residual_moments, const SourceStatistics& source,
                                    const RidgeOptions& options) {
  const auto compute_mean_squares = [](const Moments& moments, bool include_mean) {
    return Column(moments.y_gram.diagonal() / moments.total_weight +
                  (include_mean ? 1 : 0) * moments.y_mean.transpose().cwiseAbs2());
  };
  const Column ratios =
      divide_or_zero(compute_mean_squares(residual_moments, options.intercept_alpha != 0),
                     compute_mean_squares(source.moments, !source.is_centered));
  return kObjectiveCancellationSafetyFactor * std::sqrt(std::max(ratios.maxCoeff(), 1.0));
}

// The solver's error estimate omits float32's error in the prior mean's predictions, which grows
// with the norm of that mean.
bool can_predict_in_float32(const Matrix& prior_mean, const Moments& moments) {
  const Column variances = moments.y_gram.diagonal() / moments.total_weight;
  return (prior_mean.rowwise().squaredNorm().array() <=
          kMaxFloatWeightNorm * kMaxFloatWeightNorm * variances.array())
      .all();
}

// `options.alpha` is alpha + gamma. Outputs beyond the source's are ignored.
OutputLayer fit_aligned_ridge(const Design& target, const SourceStatistics& source,
                              const BasisPrior& prior, RidgeOptions options) {
  const Matrix& basis = source.basis;
  const Index rank = basis.rows();
  // sqrt(alpha + gamma) P^-1/2 - I
  Matrix coordinate_update = Matrix::Identity(rank, rank);
  prior.whiten_rows(coordinate_update);
  coordinate_update = std::sqrt(options.alpha) * coordinate_update - Matrix::Identity(rank, rank);

  const Shift center = get_source_center(source);
  const double error_amplification = std::max(coordinate_update.lpNorm<Eigen::Infinity>(),
                                              source.estimate_error_amplification(options.alpha));
  options.use_mixed_precision =
      options.use_mixed_precision && error_amplification < kMaxMixedErrorAmplification &&
      can_predict_in_float32(error_amplification * prior.mean, source.moments);
  const auto get_requirement = [&](const RidgeFit& estimate) {
    const Index output_count = estimate.output_weights.rows();
    return AccuracyRequirement{
        .combinations = Matrix::Identity(output_count, output_count),
        .error_amplification =
            error_amplification * estimate_cancellation_factor(estimate.moments, source, options)};
  };
  RidgeFit fit = solve_ridge(
      AlignedDesign(target, center, basis, matmul(coordinate_update, basis), prior.mean), options,
      get_requirement);

  const double temperature = estimate_temperature(fit, source.moments);
  // For the ridge weights w, beta = w + (w U^T coordinate_update^T + prior.mean) U.
  const Matrix coordinates =
      matmul(matmul(fit.output_weights, basis.transpose()), coordinate_update.transpose());
  multiply<double, double>(fit.output_weights, Matrix(coordinates + prior.mean), basis,
                           Update::add);
  Row intercept =
      fit.intercept + center.y - matmul(center.features, fit.output_weights.transpose());
  return {.output_weights = std::move(fit.output_weights),
          .intercept = std::move(intercept),
          .temperature = temperature,
          .solver_summary = fit.summary};
}

RidgeOptions make_objective_ridge_options(const SourceStatistics& source,
                                          const ObjectiveOptions& options, double alpha,
                                          double intercept_alpha) {
  return {.alpha = alpha,
          .intercept_alpha = source.is_centered ? intercept_alpha : kNoIntercept,
          .form = options.form,
          .use_mixed_precision = options.use_mixed_precision};
}

}  // namespace

OutputLayer fit_objective_classifier(const Design& target, const SourceStatistics& source,
                                     const ObjectiveOptions& options) {
  const TransferParameters parameters =
      clamp_transfer_alpha(options.parameters, source, target.shape().row_count);
  const double l2_penalty = parameters.l2_penalty();
  OutputLayer model = fit_aligned_ridge(
      target, source, BasisPriorTerms(source, options.alignment).make_prior(parameters),
      make_objective_ridge_options(source, options, l2_penalty,
                                   l2_penalty / source.hidden_variance()));
  if (target.shape().output_count == model.output_weights.rows()) return model;
  // Both transfer terms would suppress a new class, so its output is fitted on the target alone.
  append_new_classes(model, solve_ridge(target, make_objective_ridge_options(
                                                    source, options, options.parameters.alpha, 0)));
  scale_new_class_scores(model, source);
  return model;
}

OutputLayer fit_objective_regressor(const Design& target, const SourceStatistics& source,
                                    const ObjectiveOptions& options) {
  const TransferParameters parameters =
      clamp_transfer_alpha(options.parameters, source, target.shape().row_count);
  return fit_aligned_ridge(
      target, source, BasisPriorTerms(source, options.alignment).make_prior(parameters),
      make_objective_ridge_options(source, options, parameters.l2_penalty(), 0));
}

}  // namespace telm
