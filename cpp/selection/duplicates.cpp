#include "selection/duplicates.hpp"

#include "selection/defaults.hpp"
#include "selection/subsample.hpp"

namespace telm {
namespace {

// The squared distances from one point to the first `count`. `points` is dimensions x points.
Row compute_point_distances(const Matrix& points, Index index, Index count) {
  Row distances = Row::Zero(count);
  for (Index k = 0; k < points.rows(); ++k) {
    distances.array() += (points.row(k).head(count).array() - points(k, index)).square();
  }
  return distances;
}

// A ratio times the squared distance from one point to its neighbor of rank kDuplicateNeighborRank.
double compute_local_radius(const Matrix& points, Index index, Index feature_count) {
  const Index rank = std::min(kDuplicateNeighborRank, points.cols() - 1);
  Row distances = compute_point_distances(points, index, points.cols());
  std::nth_element(distances.data(), distances.data() + rank, distances.data() + points.cols());
  // In d dimensions, a ball of squared radius r has a volume proportional to r^(d / 2).
  const double max_ratio = std::pow(kMaxDuplicateVolumeRatio, 2 / double(feature_count));
  return std::min(kDuplicateRatio, max_ratio) * distances[rank];
}

// The median of the local radii.
double compute_duplicate_radius(const Matrix& points, Index feature_count) {
  std::vector<double> radii;
  for (const Index index : sample_stratified_indices(points.cols(), kDuplicateProbeRows)) {
    radii.push_back(compute_local_radius(points, index, feature_count));
  }
  const auto median = radii.begin() + std::ssize(radii) / 2;
  std::ranges::nth_element(radii, median);
  return *median;
}

// outputs x rows, scaled to a total variance of 1. Empty unless the labels are regression targets.
Matrix standardize_sample_y(const Dataset& sample) {
  if (sample.labels.y == nullptr) return Matrix::Zero(0, sample.row_count());
  Matrix y = sample.y().transpose();
  for (auto output : y.rowwise()) {
    output.array() -= output.mean();
    output.stableNormalize();
  }
  return y * std::sqrt(double(y.cols()) / double(y.rows()));
}

}  // namespace

Duplicates find_duplicates(const Dataset& sample, const Row& column_std) {
  const Index row_count = sample.row_count();
  const Row column_scale = column_std.cwiseInverse();
  Matrix points(kDuplicateProjectionCount, row_count);
  for (Index k = 0; k < points.rows(); ++k) {
    points.row(k) = project_rows_1d(sample.features, column_scale, k);
  }
  if (!is_finite(points)) return {};
  const double radius = compute_duplicate_radius(points, sample.features.cols);
  const Matrix y = standardize_sample_y(sample);
  std::vector<Index> representatives = make_index_range(0, row_count);
  Index near_count = 0;
  Index merged_count = 0;
  for (Index i = 1; i < row_count; ++i) {
    const Row distances = compute_point_distances(points, i, i);
    if (distances.minCoeff() > radius) continue;
    ++near_count;
    // Where the rows are unusually dense, as small counts are, independent ones are near too.
    const double local_radius =
        std::min(radius, compute_local_radius(points, i, sample.features.cols));
    for (Index j = 0; j < i; ++j) {
      if (distances[j] <= local_radius && representatives[j] == j &&
          sample.labels.get_stratum(i) == sample.labels.get_stratum(j) &&
          (y.col(i) - y.col(j)).squaredNorm() <= kDuplicateRatio) {
        representatives[i] = j;
        ++merged_count;
        break;
      }
    }
  }
  const bool has_many_duplicates = double(merged_count) > kMinMergedFraction * double(row_count);
  const bool is_discrete =
      row_count - merged_count < std::max(kMinDistinctRows, row_count / kMaxRowsPerDistinctRow);
  if (!has_many_duplicates || is_discrete) representatives.clear();
  return {.representatives = std::move(representatives),
          .distinct_fraction = 1 - double(near_count) / double(row_count)};
}

double compute_hidden_duplicate_radius(const StoredDesign& design, Index linear_node_count,
                                       Index feature_count) {
  // The nodes are identically distributed, so a few of them estimate the distance on all.
  const Index node_count =
      std::min(design.features().cols - linear_node_count, kDuplicateRadiusNodes);
  const Matrix points = transpose(design.features().col_range(0, node_count));
  const Column mean = points.rowwise().mean();
  const double variance = (points.colwise() - mean).squaredNorm() / double(points.cols());
  if (!(variance > 0 && std::isfinite(variance))) return 0;
  return compute_duplicate_radius(points, feature_count) / variance;
}

}  // namespace telm
