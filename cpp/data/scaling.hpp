// Input scaling: x -> (normalize(x) - center) * scale, always computed in double.
#pragma once

#include "data/feature_matrix.hpp"

namespace telm {

enum class RowNorm : std::uint8_t {
  none,
  unit,       // x / |x|_2
  hellinger,  // sign(x) sqrt(|x| / |x|_1), which has unit length
};

struct Scaling {
  RowNorm norm = RowNorm::none;
  Row center;
  Row scale;

  // Writes the scaled row to `out` and returns its Euclidean norm. Normalizes `row` in place.
  // Throws std::invalid_argument if `row` contains NaN or infinity.
  template <class T>
  double apply(Eigen::Map<Row> row, T* out) const;
};

// Writes all the scaled rows to the dense matrix `out`.
void write_scaled(const FeatureMatrix& features, const Scaling& scaling, Strided<double> out);

// Normalizes a dense row, or the stored values of a sparse row whose column indices are `columns`.
// Throws std::invalid_argument on NaN and infinity.
void normalize_row(RowNorm norm, Eigen::Map<Row> row, const std::int32_t* columns = nullptr);

// Returns a sparse row whose values are a normalized copy, stored in `values`.
SparseRow read_normalized(const FeatureMatrix& features, Index row, RowNorm norm, Row& values);

}  // namespace telm
