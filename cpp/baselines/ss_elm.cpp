#include "baselines/ss_elm.hpp"

#include "baselines/defaults.hpp"
#include "graph/defaults.hpp"
#include "graph/knn_graph.hpp"
#include "model/calibration.hpp"
#include "ridge/ridge.hpp"
#include "selection/alpha_search.hpp"

namespace telm {
namespace {

struct WeightedEdge {
  Index from;
  Index to;
  double weight;
};

// One row h_from - h_to for each edge.
class EdgeDesign final : public DesignOf<EdgeDesign> {
 public:
  EdgeDesign(Strided<const double> activations, std::vector<WeightedEdge> edges, Index output_count)
      : DesignOf({.row_count = std::ssize(edges),
                  .feature_count = activations.cols,
                  .output_count = output_count,
                  .flops_per_row = 3 * estimate_pass_flops(1, activations.cols)}),
        activations_(activations),
        edges_(std::move(edges)) {}

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    RowMetadata metadata(out.rows, shape().output_count);
    for (Index i = 0; i < out.rows; ++i) {
      const WeightedEdge& edge = edges_[indices[i]];
      map(out).row(i) =
          (map(activations_).row(edge.from) - map(activations_).row(edge.to)).template cast<T>();
      metadata.sample_weight[i] = edge.weight;
    }
    metadata.y.setZero();
    metadata.rounding_error.setZero();
    return metadata;
  }

 private:
  Strided<const double> activations_;
  std::vector<WeightedEdge> edges_;
};

// A design with `center` subtracted from its features and outputs.
class CenteredDesign final : public DesignOf<CenteredDesign> {
 public:
  CenteredDesign(const Design& design, const Shift& center)
      : DesignOf(design.shape()), design_(design), center_(center) {}

  void prepare(bool in_double) const override { design_.prepare(in_double); }

  template <class T>
  RowMetadata read_as(RowIndices indices, Strided<T> out) const {
    RowMetadata metadata = design_.read(indices, out);
    map(out).rowwise() -= RowOf<T>(center_.features.cast<T>());
    metadata.y.rowwise() -= center_.y;
    return metadata;
  }

 private:
  const Design& design_;
  const Shift& center_;
};

// Each undirected edge of the k-nearest-neighbor graph, once.
std::vector<WeightedEdge> list_weighted_edges(Strided<const double> activations,
                                              double graph_weight) {
  const KnnGraph graph(normalize_centered_rows(activations, compute_mean_row(activations)).view());
  std::vector<WeightedEdge> edges;
  for (Index from = 0; from < activations.rows && graph_weight > 0; ++from) {
    for (const KnnGraph::Edge& edge : graph.edges()[from]) {
      if (edge.to > from) {
        edges.push_back({.from = from, .to = edge.to, .weight = graph_weight * edge.affinity});
      }
    }
  }
  return edges;
}

// The weighted means, in one pass that does not store the rows.
Shift compute_design_means(const Design& design) {
  const Moments moments = compute_moments(design);
  return {.features = moments.mean, .y = moments.y_mean};
}

}  // namespace

BaselineFit fit_ss_elm(const HiddenLayerDesign& labeled, const Design& graph_rows,
                       std::optional<double> graph_weight, const FitOptions& options) {
  const Design::Shape& shape = labeled.shape();
  const Index vertex_count = std::min(graph_rows.shape().row_count, kMaxGraphRows);
  Design::Shape max_shape = shape;
  max_shape.row_count += kGraphNeighborCount * vertex_count;
  require_ridge_memory(max_shape, options.form,
                       estimate_graph_bytes(vertex_count, shape.feature_count));
  const AlphaSearchResult search_result =
      options.alpha ? AlphaSearchResult{.alpha = *options.alpha}
                    : evaluate_alpha_loo(labeled.layer(), SearchSubsample(labeled.data()), options,
                                         Criterion::squared_error);
  double total_weight = 0;
  for (Index i = 0; i < shape.row_count; ++i) total_weight += labeled.labels().get_sample_weight(i);
  const double term_weight =
      graph_weight.value_or(kDefaultGraphWeight * (total_weight / double(shape.row_count)));

  const StoredDesign vertices(
      graph_rows, sample_stratified_indices(graph_rows.shape().row_count, vertex_count));
  const EdgeDesign edges(vertices.features(), list_weighted_edges(vertices.features(), term_weight),
                         shape.output_count);
  // The intercept cancels in an edge's row, so the labeled rows are centered and the solver fits
  // none.
  RidgeOptions ridge_options = options.make_ridge_options(search_result.alpha);
  const Shift center = options.fit_intercept ? compute_design_means(labeled)
                                             : Shift{.features = Row::Zero(shape.feature_count),
                                                     .y = Row::Zero(shape.output_count)};
  ridge_options.intercept_alpha = kNoIntercept;
  const CenteredDesign centered(labeled, center);
  RidgeFit fit = solve_ridge(StackedDesign(centered, edges), ridge_options);
  const Row intercept = center.y - matmul(center.features, fit.output_weights.transpose());
  const double temperature = search_result.temperature > 0
                                 ? search_result.temperature
                                 : get_typical_temperature(shape.output_count);
  return {.output_layer = {.output_weights = std::move(fit.output_weights),
                           .intercept = intercept,
                           .temperature = temperature,
                           .output_scale = Row::Ones(shape.output_count),
                           .solver_summary = fit.summary},
          .alpha = search_result.alpha,
          .term_weight = term_weight};
}

}  // namespace telm
