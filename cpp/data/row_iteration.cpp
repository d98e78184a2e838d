#include "data/row_iteration.hpp"

namespace telm {

void visit_rows(const FeatureMatrix& features, RowNorm norm,
                const std::function<void(Index, const AddRow&)>& visit) {
  if (!features.is_sparse()) {
    for_each_dense_row(features, 0, features.rows, norm, [&](Index i, Eigen::Map<Row>& row) {
      visit(i,
            [&](double* out, double factor) { Eigen::Map<Row>(out, row.size()) += factor * row; });
    });
    return;
  }
  Row values;
  for (Index i = 0; i < features.rows; ++i) {
    const SparseRow row = read_normalized(features, i, norm, values);
    visit(i, [&](double* out, double factor) {
      for (std::size_t k = 0; k < row.columns.size(); ++k) {
        out[row.columns[k]] += factor * row.values[k];
      }
    });
  }
}

void check_finite(const FeatureMatrix& features) {
  parallel_for_each_row(features, RowNorm::none, [](auto&&...) {}, [](auto&&...) {});
}

}  // namespace telm
