#include "drift/representative_rows.hpp"

#include "data/row_statistics.hpp"
#include "drift/defaults.hpp"

namespace telm {

Dataset drop_corrupt_rows(const Dataset& rows, const Scaling& scaling) {
  const Column squared_norms = compute_scaled_squared_norms(rows.features, scaling);
  const double limit = kMaxSquaredNormRatio * compute_positive_median(squared_norms);
  std::vector<Index> indices = make_index_range(0, rows.row_count());
  std::erase_if(indices, [&](Index i) { return squared_norms[i] > limit; });
  return rows.take(indices);
}

std::vector<Index> find_distinct_rows(const SourceStatistics& source,
                                      const PriorStandardization& standardization,
                                      const Matrix& activations) {
  const Strided<const double> view = activations;
  const Matrix gram = compute_gram(view.col_range(0, view.cols - standardization.n_linear));
  const double radius = std::max(source.duplicate_radius, kMinDuplicateRadius);
  std::vector<Index> indices;
  for (Index i = 0; i < gram.rows(); ++i) {
    const auto is_duplicate = [&](Index j) {
      return gram(i, i) + gram(j, j) - 2 * gram(i, j) <= radius;
    };
    if (std::ranges::none_of(indices, is_duplicate)) indices.push_back(i);
  }
  const double expected_count = source.distinct_fraction * double(gram.rows());
  if (std::ssize(indices) < kMinDriftTestRows ||
      double(indices.size()) >= kMinRelativeDistinctCount * expected_count) {
    indices.clear();
  }
  return indices;
}

}  // namespace telm
