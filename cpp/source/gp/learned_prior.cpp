#include "source/gp/learned_prior.hpp"

#include "hidden/design.hpp"
#include "source/gp/hyperprior.hpp"
#include "source/gp/posterior.hpp"

namespace telm {
namespace {

// Each group's p(Y | theta, rho), up to a factor. Groups without a finite value are omitted.
std::vector<Matrix> compute_group_likelihoods(const Layer& layer, const GroupValidation& validation,
                                              const PriorStandardization& standardization) {
  const auto& [sample, group_starts] = validation.grouped;
  const HiddenLayerDesign design(layer, sample.data);
  const Matrix scores = (validation.scores.rowwise() - standardization.center.y) *
                        standardization.output_scale.cwiseInverse().asDiagonal();
  std::vector<Matrix> likelihoods;
  for (std::size_t k = 0; k + 1 < group_starts.size(); ++k) {
    const Index first = group_starts[k];
    const Index count = std::min(group_starts[k + 1] - first, kMaxLearningRowsPerGroup);
    KernelMatrices kernels(StoredDesign(design, make_index_range(first, count)), standardization);
    kernels.set_source_scores(scores.middleRows(first, count));
    kernels.sample_weight /= kernels.sample_weight.mean();  // as for a target's rows
    const Matrix log_likelihoods = compute_log_likelihoods(kernels, standardization);
    const double maximum = log_likelihoods.maxCoeff();
    if (std::isfinite(maximum)) likelihoods.emplace_back((log_likelihoods.array() - maximum).exp());
  }
  return likelihoods;
}

}  // namespace

Matrix learn_log_prior(const Layer& layer, const SourceStatistics& source,
                       const GroupValidation& validation) {
  const PriorStandardization standardization(source, layer, /*is_classification=*/false,
                                             validation.scores.cols(), /*mean_sample_weight=*/1);
  const std::vector<Matrix> likelihoods =
      compute_group_likelihoods(layer, validation, standardization);
  if (likelihoods.empty()) return {};
  const Matrix default_prior = make_default_log_prior(standardization).array().exp();
  // Expectation maximization of the mixture weights, with the default prior mixed in.
  Matrix prior = default_prior;
  for (int iteration = 0; iteration < kPriorLearningIterations; ++iteration) {
    Matrix posterior_sum = Matrix::Zero(prior.rows(), prior.cols());
    for (const Matrix& likelihood : likelihoods) {
      const Matrix joint = prior.cwiseProduct(likelihood);
      posterior_sum += joint / joint.sum();
    }
    prior = kDefaultPriorFraction * default_prior +
            (1 - kDefaultPriorFraction) / double(likelihoods.size()) * posterior_sum;
  }
  return prior.array().log();
}

}  // namespace telm
