#include "data/row_statistics.hpp"

#include "data/row_iteration.hpp"

namespace telm {

Column compute_row_projections(const FeatureMatrix& features, const Row& direction) {
  Column dots = Column::Zero(features.rows);
  parallel_for_each_row(
      features, RowNorm::none, [&](Index i, Eigen::Map<Row>& row) { dots[i] = row.dot(direction); },
      [&](Index i, Index col, double value) { dots[i] += value * direction[col]; });
  return dots;
}

Column compute_scaled_squared_norms(const FeatureMatrix& features, const Scaling& scaling) {
  // For a sparse row, |v - c|^2 = |c|^2 + sum_j v_j (v_j - 2 c_j) over the stored values.
  const Row scaled_center = scaling.center.cwiseProduct(scaling.scale);
  Column squared_norms = Column::Constant(features.rows, scaled_center.squaredNorm());
  parallel_for_each_row(
      features, scaling.norm,
      [&](Index i, Eigen::Map<Row>& row) {
        squared_norms[i] = (row - scaling.center).cwiseProduct(scaling.scale).squaredNorm();
      },
      [&](Index i, Index col, double value) {
        const double scaled = value * scaling.scale[col];
        squared_norms[i] += scaled * (scaled - 2 * scaled_center[col]);
      });
  return squared_norms.cwiseMax(0);
}

Column compute_scaled_roughness(const FeatureMatrix& features, const Scaling& scaling) {
  const Index difference_count = features.cols - 1;
  const auto compute_differences = [difference_count](const Row& row) -> Row {
    return row.tail(difference_count) - row.head(difference_count);
  };
  // A sparse row starts from the differences d of the zero row. A stored value v_j adds to d_{j-1},
  // from which v_{j-1} may have been subtracted already, and is subtracted from d_j.
  const Row zero_differences = compute_differences(-scaling.center.cwiseProduct(scaling.scale));
  Column roughness = Column::Constant(features.rows, zero_differences.squaredNorm());
  struct Entry {
    Index col = -2;
    double value = 0;
  };
  std::vector<Entry> previous(features.is_sparse() ? features.rows : 0);
  parallel_for_each_row(
      features, scaling.norm,
      [&](Index i, Eigen::Map<Row>& row) {
        roughness[i] =
            compute_differences((row - scaling.center).cwiseProduct(scaling.scale)).squaredNorm();
      },
      [&](Index i, Index col, double value) {
        const double scaled = value * scaling.scale[col];
        const double left = previous[i].col == col - 1 ? previous[i].value : 0;
        if (col > 0) roughness[i] += scaled * (scaled + 2 * (zero_differences[col - 1] - left));
        if (col < difference_count) roughness[i] += scaled * (scaled - 2 * zero_differences[col]);
        previous[i] = {.col = col, .value = scaled};
      });
  return roughness.cwiseMax(0);
}

}  // namespace telm
