#include "active_learning/candidates.hpp"

#include "active_learning/defaults.hpp"
#include "selection/subsample.hpp"

namespace telm {
namespace {

// Permutes the list so that every prefix is spread evenly over its original order.
void permute_by_golden_ratio(std::vector<Index>& indices) {
  std::vector<std::pair<double, Index>> keyed(indices.size());
  for (Index k = 0; k < std::ssize(indices); ++k) {
    keyed[k] = {get_golden_ratio_point(k), indices[k]};
  }
  std::ranges::sort(keyed);
  for (std::size_t k = 0; k < indices.size(); ++k) indices[k] = keyed[k].second;
}

}  // namespace

PoolPartition partition_pool(const FeatureMatrix& features, const Row& scale,
                             std::span<const bool> is_labeled) {
  const Column projections = project_rows_1d(features, scale);
  // Among equal rows, the labeled ones sort first.
  std::vector<std::tuple<double, bool, Index>> order(features.rows);
  for (Index i = 0; i < features.rows; ++i) order[i] = {projections[i], !is_labeled[i], i};
  std::ranges::sort(order);
  PoolPartition partition;
  for (std::size_t k = 0; k < order.size(); ++k) {
    const auto [projection, is_unlabeled, index] = order[k];
    const bool is_duplicate = k > 0 && projection == std::get<0>(order[k - 1]);
    if (!is_duplicate) {
      (is_unlabeled ? partition.unlabeled : partition.labeled).push_back(index);
    } else if (is_unlabeled) {
      partition.duplicates.push_back(index);
    }
  }
  permute_by_golden_ratio(partition.labeled);
  permute_by_golden_ratio(partition.unlabeled);
  permute_by_golden_ratio(partition.duplicates);
  return partition;
}

std::vector<Index> find_non_isolated_rows(const Matrix& gram) {
  const Index row_count = gram.rows();
  const Column squared_norms = gram.diagonal();
  Matrix distances_sq =
      ((-2 * gram).colwise() + squared_norms).rowwise() + squared_norms.transpose();
  Row lower_triangle(row_count * (row_count - 1) / 2);
  for (Index i = 1; i < row_count; ++i) {
    lower_triangle.segment(i * (i - 1) / 2, i) = distances_sq.row(i).head(i);
  }
  const double threshold = kIsolationDistanceRatio * compute_positive_median(lower_triangle);
  distances_sq.diagonal().setConstant(std::numeric_limits<double>::infinity());
  std::vector<Index> indices;
  for (Index i = 0; i < row_count; ++i) {
    if (distances_sq.row(i).minCoeff() <= threshold) indices.push_back(i);
  }
  return indices;
}

}  // namespace telm
