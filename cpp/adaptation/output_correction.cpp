#include "adaptation/output_correction.hpp"

#include "adaptation/defaults.hpp"

namespace telm {

void OutputCorrection::apply_to(KernelMatrices& kernels) const {
  kernels.y.colwise() -= shift.transpose();
  kernels.y.array().colwise() /= gain.transpose().array();
}

void OutputCorrection::apply_to(PriorStandardization& standardization) const {
  standardization.center.y += shift.cwiseProduct(standardization.output_scale);
  standardization.output_scale.array() *= gain.array();
}

double OutputCorrection::compute_log_jacobian(Index row_count) const {
  return -std::sqrt(double(gain.size())) * double(row_count - 1) * gain.array().log().mean();
}

std::vector<OutputCorrection> list_output_corrections(const KernelMatrices& kernels,
                                                      const PriorStandardization& standardization) {
  if (standardization.is_classification) return {};
  const Index output_count = kernels.y.rows();
  const Row probabilities = kernels.sample_weight / kernels.sample_weight.sum();
  OutputCorrection offset{.shift = Row::Zero(output_count), .gain = Row::Ones(output_count)};
  OutputCorrection unit = offset;
  for (Index c = 0; c < output_count; ++c) {
    const double y_mean = probabilities.dot(kernels.y.row(c));
    const double f_mean = probabilities.dot(kernels.source_scores.row(c));
    if (std::abs(y_mean - f_mean) > kMinOutputShift) {
      unit.shift[c] = offset.shift[c] = y_mean - f_mean;
    }
    const Row y = kernels.y.row(c).array() - y_mean;
    const Row f = kernels.source_scores.row(c).array() - f_mean;
    const double f_variance = probabilities.dot(f.cwiseAbs2());
    if (y.size() < kMinOutputGainRows || f_variance <= standardization.source_noise_variance)
      continue;
    const double gain = std::sqrt(probabilities.dot(y.cwiseAbs2()) / f_variance);
    const double correlation = probabilities.dot(y.cwiseProduct(f)) / (gain * f_variance);
    if (correlation > kMinOutputGainCorrelation && gain > 0 &&
        std::max(gain, 1 / gain) > kMinOutputGain) {
      unit.shift[c] = y_mean - gain * f_mean;
      unit.gain[c] = gain;
    }
  }
  std::vector<OutputCorrection> corrections;
  if (!offset.shift.isZero(0)) corrections.push_back(std::move(offset));
  if (!unit.gain.isOnes(0)) corrections.push_back(std::move(unit));
  return corrections;
}

}  // namespace telm
