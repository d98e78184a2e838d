#include "ridge/cost_model.hpp"

#include "ridge/defaults.hpp"

namespace telm {
namespace {

// Costs in this file are flops per entry of H, so a float Gram matrix costs size / 2.
// An iteration makes two passes over H and two over the factor.
double estimate_iteration_cost(Index output_count, double size, double depth) {
  return (kRowPassCost + kRowPassCostPerVector * double(round_up(output_count + 1, 16))) *
         (1 + kRelativeFactorPassCost * size / depth);
}

}  // namespace

double estimate_mixed_saving_flops(const Design::Shape& shape, Form form) {
  // Double doubles the cost of H and of the Gram matrix, but needs no iteration.
  const auto size = double(get_system_size(shape, form));
  const double iteration_cost =
      estimate_iteration_cost(shape.output_count, size, get_gram_depth(shape, form));
  return double(shape.row_count) *
         (shape.flops_per_row + double(shape.feature_count) * (size / 2 - iteration_cost));
}

Arithmetic choose_gram_arithmetic(const Design::Shape& shape, Form form,
                                  const SampleStatistics& sample, double alpha) {
  const auto size = double(get_system_size(shape, form));
  const double depth = get_gram_depth(shape, form);
  const double iteration_cost = estimate_iteration_cost(shape.output_count, size, depth);
  // A random H with entries of magnitude s has a smallest singular value of
  // s (sqrt(depth) - sqrt(size)).
  const double singular_value_gap = std::max(std::sqrt(depth) - std::sqrt(size), 0.0);
  const double min_eigenvalue = alpha + kMinEigenvalueFraction * sample.mean_sample_weight *
                                            std::pow(sample.rms * singular_value_gap, 2);
  Arithmetic best = Arithmetic::floating;
  double min_cost = size / 2 + iteration_cost;
  for (const Quantizer& quantizer : get_available_quantizers()) {
    const double step =
        std::min(sample.max_abs, kQuantizedRangeOverRms * sample.rms) / quantizer.max_integer;
    const double error_variance = sample.mean_sample_weight * step * step / 12;
    if (!(error_variance * depth < kMaxQuantizationBiasOverAlpha * alpha)) continue;
    // The factor by which an iteration multiplies the error: the quantization error's random part
    // and its bias on the diagonal, each relative to the smallest eigenvalue.
    const double contraction = 1.5 * std::sqrt(error_variance * size / min_eigenvalue) +
                               error_variance * depth / min_eigenvalue;
    const double iteration_count =
        std::max(std::log(kTruncationTolerance) / std::log(contraction) - 1, 1.5);
    const double cost =
        size / 2 / quantizer.speedup + kRowPassCost + iteration_count * iteration_cost;
    if (cost < min_cost) {
      min_cost = cost;
      best = quantizer.arithmetic;
    }
  }
  return best;
}

}  // namespace telm
