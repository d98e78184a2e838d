#include "active_learning/variance_reduction.hpp"

#include "active_learning/candidates.hpp"
#include "active_learning/defaults.hpp"
#include "drift/moment_matching.hpp"
#include "graph/knn_graph.hpp"
#include "platform/format_number.hpp"
#include "source/standardization.hpp"

namespace telm {
namespace {

// Below, G is the Gram matrix of the candidates' standardized hidden outputs, about their own mean.

// max(G_ij / sqrt(G_ii G_jj), 0)^2
Matrix compute_squared_cosine_kernel(const Matrix& gram) {
  const Column inverse_norms =
      divide_or_zero(Column::Ones(gram.rows()), gram.diagonal().cwiseMax(0).cwiseSqrt());
  return (inverse_norms.asDiagonal() * gram * inverse_norms.asDiagonal()).cwiseMax(0).cwiseAbs2();
}

// Neighbors mostly have the same class, so G's rows and columns are propagated over the graph.
Matrix compute_classification_covariance(const Matrix& activations, Matrix gram) {
  const KnnGraph graph(normalize_centered_rows(activations, compute_mean_row(activations)).view());
  for (int axis = 0; axis < 2; ++axis) {
    const Matrix transposed = gram.transpose();
    graph.smooth(gram, transposed, Row::Zero(gram.rows()));
  }
  return kQueryInterceptVariance + compute_squared_cosine_kernel(gram).array();
}

// Has the trends f_i.f_j / C + kQueryTrendVariance G_ij / median(diag G), with the source's scores
// f standardized over the candidates.
Matrix compute_regression_covariance(const Matrix& activations, const Matrix& gram,
                                     const PriorStandardization& standardization) {
  Matrix scores = standardization.compute_source_scores(activations);
  scores.rowwise() -= compute_mean_row(scores);
  const Column variances = scores.cwiseAbs2().colwise().mean();
  scores *= divide_or_zero(Column::Ones(scores.cols()), variances.cwiseSqrt()).asDiagonal();
  Matrix covariance = Matrix::Constant(gram.rows(), gram.rows(), kQueryInterceptVariance);
  covariance += compute_gram(scores) / double(scores.cols());
  const double median_squared_norm = compute_positive_median(gram.diagonal());
  if (median_squared_norm > 0) covariance += kQueryTrendVariance / median_squared_norm * gram;
  return covariance + compute_squared_cosine_kernel(gram);
}

// Conditions K on its first `labeled_count` rows, and then up to `query_count` times on the row
//   argmax_i sum_j importance_j K_ij^2 / (K_ii + sigma_i^2).
// Returns the indices of those rows.
std::vector<Index> select_queries(Matrix covariance, const Row& importance, Index labeled_count,
                                  Index query_count) {
  const Index row_count = covariance.rows();
  const Column noise_variances =
      kQueryNoiseRatio *
      covariance.diagonal().cwiseMax(compute_positive_median(covariance.diagonal()));
  const auto get_label_variance = [&](Index i) {
    return std::max(covariance(i, i), 0.0) + noise_variances[i];
  };
  const auto condition_on = [&](Index index) {
    const Row column = covariance.row(index);
    const double variance = get_label_variance(index);
    for (Index i = 0; i < row_count; ++i) covariance.row(i) -= column[i] / variance * column;
  };
  for (Index i = 0; i < labeled_count; ++i) condition_on(i);

  std::vector<Index> queries;
  Column variance_reductions(row_count);
  while (std::ssize(queries) < std::min(row_count - labeled_count, query_count)) {
    for (Index i = labeled_count; i < row_count; ++i) {
      variance_reductions[i] =
          covariance.row(i).cwiseAbs2().dot(importance) / get_label_variance(i);
    }
    for (const Index query : queries) variance_reductions[query] = -1;
    Index best = 0;
    variance_reductions.tail(row_count - labeled_count).maxCoeff(&best);
    queries.push_back(labeled_count + best);
    condition_on(queries.back());
  }
  return queries;
}

// The layer with the source's moments on these rows, or null if it cannot be rescaled.
std::shared_ptr<const Layer> make_matched_layer(const SourceStatistics& source, const Layer& layer,
                                                const Dataset& candidates,
                                                const QueryOptions& options) {
  if (!options.allow_rescaling) return nullptr;
  const Scaling& scaling = layer.scaling();
  const auto statistics = source.get_feature_statistics(scaling);
  if (!statistics) return nullptr;
  const MomentCorrection correction =
      estimate_moment_correction(scaling, *statistics, std::span(&candidates, 1));
  return layer.with_scaling(apply_moment_correction(scaling, *statistics, correction, 1));
}

// 1 minus each row's highest class probability, or 1 without a classifier.
Row compute_row_importance(const Dataset& candidates, const Predictor* classifier) {
  Row importance = Row::Ones(candidates.row_count());
  if (classifier == nullptr) return importance;
  classifier->score(candidates.features, [&](Index i, const Eigen::Map<const Row>& scores) {
    importance[i] = 1 - compute_class_probabilities(scores, classifier->temperature()).maxCoeff();
  });
  return importance;
}

// Indices of unlabeled candidates.
struct CandidateRanking {
  std::vector<Index> queries;  // best first
  std::vector<Index> isolated;
};

// The first `labeled_count` candidates are labeled.
CandidateRanking rank_candidates(const SourceStatistics& source, const Layer& layer,
                                 const Dataset& candidates, Index labeled_count,
                                 const QueryOptions& options) {
  const auto matched_layer = make_matched_layer(source, layer, candidates, options);
  const PriorStandardization standardization(source, layer, options.is_classification,
                                             source.coefficients.rows(), 1);
  const Matrix all_activations = standardization.standardize_activations(
      StoredDesign(HiddenLayerDesign(matched_layer ? *matched_layer : layer, candidates))
          .features());
  const Matrix full_gram = compute_gram(all_activations);
  if (!is_finite(full_gram)) {
    throw std::invalid_argument(
        "X is too large in magnitude: the Gram matrix of its standardized hidden outputs, which "
        "reach " +
        format_number(all_activations.cwiseAbs().maxCoeff()) + ", overflowed");
  }

  const std::vector<Index> indices = find_non_isolated_rows(full_gram);
  CandidateRanking ranking;
  for (Index i = labeled_count; i < candidates.row_count(); ++i) {
    if (!std::ranges::binary_search(indices, i)) ranking.isolated.push_back(i);
  }
  if (indices.empty()) return ranking;
  Matrix gram = full_gram(indices, indices);
  gram.rowwise() -= compute_mean_row(gram);
  gram.colwise() -= Column(gram.rowwise().mean());
  const Row importance = compute_row_importance(candidates.take(indices), options.current);
  const Matrix activations = all_activations(indices, Eigen::seqN(0, all_activations.cols()));
  ranking.queries = select_queries(
      options.is_classification ? compute_classification_covariance(activations, std::move(gram))
                                : compute_regression_covariance(activations, gram, standardization),
      importance, std::ranges::lower_bound(indices, labeled_count) - indices.begin(),
      options.count);
  for (Index& query : ranking.queries) query = indices[query];
  return ranking;
}

}  // namespace

std::vector<Index> suggest(const SourceStatistics& source, const Layer& layer, const Dataset& pool,
                           const QueryOptions& options) {
  const auto [labeled, unlabeled, duplicates] =
      partition_pool(pool.features, layer.scaling().scale, options.is_labeled);
  const Index max_candidates =
      options.is_classification ? kMaxClassificationCandidates : kMaxRegressionCandidates;
  require_memory(3 * estimate_graph_bytes(2 * max_candidates, layer.node_count()), "suggest",
                 "use fewer hidden nodes");
  const Index labeled_count = std::min(std::ssize(labeled), max_candidates);
  const auto candidates_end = unlabeled.begin() + std::min(std::ssize(unlabeled), max_candidates);
  std::vector<Index> candidates(labeled.begin(), labeled.begin() + labeled_count);
  candidates.insert(candidates.end(), unlabeled.begin(), candidates_end);
  const CandidateRanking ranking =
      rank_candidates(source, layer, pool.take(candidates), labeled_count, options);

  std::vector<Index> suggestions;
  const auto get_pool_index = [&](Index i) { return candidates[i]; };
  std::ranges::transform(ranking.queries, std::back_inserter(suggestions), get_pool_index);
  suggestions.insert(suggestions.end(), candidates_end, unlabeled.end());
  std::ranges::transform(ranking.isolated, std::back_inserter(suggestions), get_pool_index);
  suggestions.insert(suggestions.end(), duplicates.begin(), duplicates.end());
  suggestions.resize(options.count);
  return suggestions;
}

}  // namespace telm
