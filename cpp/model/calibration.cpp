#include "model/calibration.hpp"

#include "model/defaults.hpp"

namespace telm {
namespace {

constexpr double kMinExponent = -50;  // avoids subnormal numbers

// Bisects ln(T) between ln(low) and ln(high).
double bisect_temperature(double low, double high, int step_count,
                          const std::function<bool(double)>& is_too_low) {
  for (int step = 0; step < step_count; ++step) {
    const double middle = std::sqrt(low * high);
    (is_too_low(middle) ? low : high) = middle;
  }
  return std::sqrt(low * high);
}

}  // namespace

double get_typical_temperature(Index class_count) {
  const auto [intercept, slope] = kInverseTemperatureCoefficients;
  return 1 / (intercept + slope * std::log(double(class_count)));
}

double estimate_temperature(const RidgeFit& fit, const Moments& y_moments) {
  const double unexplained_fraction = fit.compute_residual_sum_of_squares().sum() /
                                      fit.moments.total_weight /
                                      (y_moments.y_gram.trace() / y_moments.total_weight);
  const double confidence =
      unexplained_fraction < 1  // false for NaN
          ? std::clamp(kConfidenceOffset - unexplained_fraction, kMinConfidence, kMaxConfidence)
          : kMinConfidence;
  return get_typical_temperature(fit.output_weights.rows()) / confidence;
}

double fit_temperature(const Matrix& loo_scores, const Matrix& y, const Column& sample_weight) {
  const Index row_count = loo_scores.rows();
  const Index class_count = loo_scores.cols();
  const double smoothing = 1 / double(row_count + 2);  // Laplace's rule of succession
  const double other_class_probability = smoothing / double(std::max(class_count - 1, Index{1}));
  const Matrix smoothed_labels =
      (y.array() > 0)
          .select(1 - smoothing, Matrix::Constant(row_count, class_count, other_class_probability));
  const Matrix logits = loo_scores.colwise() - loo_scores.rowwise().maxCoeff();
  // The cross-entropy is minimal where the expected logit under softmax(logits / T), which
  // decreases with T, equals that under the labels.
  const double label_expectation = sample_weight.dot(compute_row_dots(smoothed_labels, logits));
  const double max_ratio = row_count < kMinCalibrationRowsPerClass * class_count
                               ? kSmallSampleMaxTemperatureRatio
                               : kMaxTemperatureRatio;
  const double typical = get_typical_temperature(class_count);
  const auto is_overconfident = [&](double temperature) {
    const Matrix unnormalized = (logits / temperature).array().exp();
    const double model_expectation = sample_weight.dot(
        compute_row_dots(unnormalized, logits).cwiseQuotient(unnormalized.rowwise().sum()));
    return model_expectation > label_expectation;
  };
  return bisect_temperature(typical / max_ratio, typical * max_ratio, kTemperatureBisectionSteps,
                            is_overconfident);
}

double match_temperature(const Matrix& scores, double accuracy) {
  const Eigen::ArrayXXd logits = scores.colwise() - scores.rowwise().maxCoeff();
  const auto is_overconfident = [&](double temperature) {
    return (logits / temperature).max(kMinExponent).exp().rowwise().sum().inverse().mean() >
           accuracy;
  };
  return bisect_temperature(std::exp(kMinLogTemperature), std::exp(kMaxLogTemperature),
                            2 * kTemperatureBisectionSteps, is_overconfident);
}

double get_prior_log_temperature(Index class_count, double labeled_class_fraction) {
  const auto [intercept, class_slope, fraction_slope] = kLogTemperaturePriorCoefficients;
  return intercept + class_slope * std::log1p(std::log(double(class_count))) +
         fraction_slope * labeled_class_fraction;
}

double fit_target_temperature(const Matrix& loo_scores, const Matrix& y,
                              const Column& sample_weight, double prior_mean) {
  const Eigen::ArrayXXd logits = loo_scores.colwise() - loo_scores.rowwise().maxCoeff();
  const double label_logit_sum =
      sample_weight.dot((y.array() > 0).select(logits, 0.0).rowwise().sum().matrix());
  const Eigen::ArrayXd grid =
      Eigen::ArrayXd::LinSpaced(kLogTemperatureGridSize, kMinLogTemperature, kMaxLogTemperature);
  Eigen::ArrayXd log_posterior = -((grid - prior_mean) / kLogTemperaturePriorStd).square() / 2;
  for (Index k = 0; k < grid.size(); ++k) {
    // The log likelihood is sum_i w_i (logit_i,label / T - ln sum_c exp(logit_ic / T)).
    const double inverse_temperature = std::exp(-grid[k]);
    log_posterior[k] +=
        inverse_temperature * label_logit_sum -
        sample_weight.dot(
            (inverse_temperature * logits).max(kMinExponent).exp().rowwise().sum().log().matrix());
  }
  const Eigen::ArrayXd unnormalized = (log_posterior - log_posterior.maxCoeff()).exp();
  return std::exp((unnormalized * grid).sum() / unnormalized.sum());
}

}  // namespace telm
