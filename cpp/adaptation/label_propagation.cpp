#include "adaptation/label_propagation.hpp"

#include "adaptation/defaults.hpp"
#include "adaptation/pseudo_observations.hpp"

namespace telm {
namespace {

std::unique_ptr<StoredDesign> store_hidden_outputs(const Layer& layer,
                                                   std::span<const Dataset> datasets) {
  const HiddenLayerDesign first(layer, datasets.front());
  if (datasets.size() == 1) return std::make_unique<StoredDesign>(first);
  return std::make_unique<StoredDesign>(
      StackedDesign(first, HiddenLayerDesign(layer, datasets.back())));
}

// A subset of a design's rows, with another y and a uniform sample weight.
class RelabeledDesign final : public DesignOf<RelabeledDesign> {
 public:
  // `y` has a row for each row of `design`.
  RelabeledDesign(const StoredDesign& design, RowIndices subset, const Matrix& y,
                  double sample_weight)
      : DesignOf({.row_count = std::ssize(subset),
                  .feature_count = design.shape().feature_count,
                  .output_count = y.cols(),
                  .flops_per_row = design.shape().flops_per_row}),
        design_(design),
        subset_(subset),
        y_(y),
        sample_weight_(sample_weight) {}

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    std::vector<Index> design_indices(indices.size());
    std::ranges::transform(indices, design_indices.begin(), [&](Index i) { return subset_[i]; });
    RowMetadata metadata = design_.read(design_indices, out);
    for (Index i = 0; i < out.rows; ++i) metadata.y.row(i) = y_.row(design_indices[i]);
    metadata.sample_weight.setConstant(sample_weight_);
    return metadata;
  }

 private:
  const StoredDesign& design_;
  RowIndices subset_;
  const Matrix& y_;
  double sample_weight_;
};

}  // namespace

LabelPropagation::LabelPropagation(const Layer& layer, std::span<const Dataset> datasets,
                                   const PriorStandardization& standardization)
    : standardization_(standardization),
      design_(store_hidden_outputs(layer, datasets)),
      mean_(compute_mean_row(design_->features())),
      graph_(
          normalize_centered_rows(design_->features(), mean_, standardization.node_scale).view()) {}

std::unique_ptr<StoredDesign> LabelPropagation::denoise_leading_rows(Index row_count,
                                                                     double fraction) const {
  const Strided<const double> activations = design_->features();
  Buffer<double> denoised(row_count, activations.cols);
  if (8 * row_count < activations.cols) {
    // propagate(H) = S H + (1 - S 1) mean, for a symmetric S. With few rows it is cheaper to form
    // those rows of S than to propagate every column of H.
    Matrix coefficients(activations.rows, row_count);
    graph_.smooth(coefficients, Matrix(Matrix::Identity(activations.rows, row_count)),
                  Row::Zero(row_count));
    multiply<double, double>(denoised.view(), transpose(coefficients), activations);
    const Column mean_coefficients = 1 - coefficients.colwise().sum().transpose().array();
    multiply<double, double>(denoised.view(), mean_coefficients, mean_, Update::add);
  } else {
    graph_.smooth(denoised.view(), activations, mean_);
  }
  map(denoised.view()) =
      fraction * map(denoised.view()) + (1 - fraction) * map(activations).topRows(row_count);
  RowMetadata metadata(row_count, standardization_.output_count());
  metadata.y = design_->metadata().y.topRows(row_count);
  metadata.sample_weight = design_->metadata().sample_weight.head(row_count);
  return std::make_unique<StoredDesign>(std::move(denoised), std::move(metadata));
}

Matrix LabelPropagation::propagate_values(const Matrix& values) const {
  Matrix propagated(values.rows(), values.cols());
  graph_.smooth(propagated, values, compute_mean_row(values));
  return propagated;
}

double LabelPropagation::compute_graph_fraction(const OutputLayer& model) const {
  Matrix scores = matmul(design_->features(), model.output_weights.transpose());
  scores.rowwise() -= compute_mean_row(scores);
  const double squared_norm = scores.squaredNorm();
  if (!(squared_norm > 0)) return 0;
  double neighbor_product = 0;
  for (Index row = 0; row < scores.rows(); ++row) {
    for (const KnnGraph::Edge& edge : graph_.edges()[row]) {
      neighbor_product += edge.normalized_affinity * scores.row(row).dot(scores.row(edge.to));
    }
  }
  return std::clamp((neighbor_product / squared_norm - kMinGraphSmoothness) /
                        (kFullGraphSmoothness - kMinGraphSmoothness),
                    0.0, 1.0);
}

OutputLayer LabelPropagation::refine_model(OutputLayer model,
                                           std::span<const std::int32_t> known_classes,
                                           const FitFunction& refit,
                                           bool use_mixed_precision) const {
  for (int iteration = 0; iteration < kPseudoLabelIterations; ++iteration) {
    const Matrix scores =
        propagate_values(matmul(design_->features(), model.output_weights.transpose())).rowwise() +
        model.intercept;
    model = refit(compute_class_centroids(design_->features(), scores, known_classes,
                                          standardization_.mean_sample_weight));
  }
  distill_into(model, use_mixed_precision);
  return model;
}

void LabelPropagation::distill_into(OutputLayer& model, bool use_mixed_precision) const {
  const Matrix scores = matmul(design_->features(), model.output_weights.transpose());
  const Matrix score_changes = propagate_values(scores) - scores;
  const std::vector<Index> indices = sample_stratified_indices(scores.rows(), kDistillationRows);
  // Ridge regression on the standardized hidden outputs, with an unpenalized intercept.
  const GpPrior ridge_prior{.intercept_variance = std::numeric_limits<double>::infinity(),
                            .score_variance = 0,
                            .nonlinear_variance = 1,
                            .linear_variance = 1,
                            .noise_variance = kDistillationAlpha,
                            .source_scale = 0};
  const Form form = std::ssize(indices) < mean_.size() ? Form::dual : Form::primal;
  const OutputLayer update = fit_posterior_mean(
      RelabeledDesign(*design_, indices, score_changes, standardization_.mean_sample_weight),
      standardization_, ridge_prior, form, use_mixed_precision);
  model.output_weights += update.output_weights;
  model.intercept += update.intercept;
}

}  // namespace telm
