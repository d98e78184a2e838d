#include "data/column_statistics.hpp"
#include "problems.hpp"

namespace telm::checks {
namespace {

Matrix make_random_signs(Index rows, Index cols) {
  const Matrix values = make_random_matrix(rows, cols);
  return generate_matrix(rows, cols, [&](Index i, Index j) { return values(i, j) < 0 ? -1 : 1; });
}

// The dense weights that make_hadamard_projection represents.
Matrix compute_hadamard_weights(const Matrix& signs, const Row& input_signs, double gain,
                                Index node_count) {
  const Index size = signs.cols();
  const Matrix hadamard = make_hadamard_matrix(size);
  std::vector<Matrix> blocks;
  for (Index round = 0; round < signs.rows(); ++round) {
    if (round % 3 == 0) blocks.push_back(make_identity(size));
    Matrix& block = blocks.back();
    block = multiply_by_transpose(
        generate_matrix(size, size,
                        [&](Index i, Index j) { return block(i, j) * signs(round, j); }),
        hadamard);
  }
  return generate_matrix(input_signs.size(), node_count, [&](Index i, Index j) {
    return gain * input_signs[i] * blocks[j / size](i % size, j % size) / double(size);
  });
}

struct SparseMatrix {
  std::vector<std::int64_t> row_starts{0};
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  FeatureMatrix features;

  explicit SparseMatrix(const Matrix& rows) {
    for (Index i = 0; i < rows.rows(); ++i) {
      for (std::int32_t j = 0; j < rows.cols(); ++j) {
        if (rows(i, j) == 0) continue;
        columns.push_back(j);
        values.push_back(rows(i, j));
      }
      row_starts.push_back(Index(values.size()));
    }
    features.rows = rows.rows();
    features.cols = rows.cols();
    features.row_starts = row_starts.data();
    features.columns = columns.data();
    features.values = values.data();
  }
};

template <class T>
void expect_outputs(const Layer& layer, const FeatureMatrix& features, Input<double> expected,
                    const char* what) {
  MatrixOf<T> actual(features.rows, layer.node_count());
  layer.transform<T>(features, actual);
  expect_close(convert_matrix<double, T>(actual), expected, kRoundingTolerance<T>, what);
}

void check_layer(Index row_count, Index feature_count, Index node_count, Index variant) {
  set_current_case("layer", {row_count, feature_count, node_count, variant});
  const TestLayer test(feature_count, node_count, Activation(variant % 3), RowNorm(variant / 3 % 3),
                       variant % 2 == 1);
  const Matrix values = make_random_matrix(row_count, feature_count);
  Matrix rows = generate_matrix(row_count, feature_count, [&](Index i, Index j) {
    return std::abs(values(i, j)) > 0.6 ? values(i, j) : 0;
  });
  const Matrix expected = test.compute_outputs(rows);
  const auto expect_both = [&](const FeatureMatrix& features, Input<double> outputs,
                               const char* what) {
    expect_outputs<float>(*test.layer, features, outputs, what);
    expect_outputs<double>(*test.layer, features, outputs, what);
  };
  const auto reverse_rows = [](Input<double> view) {
    return Strided<const double>(view.at(view.rows - 1), view.rows, view.cols, -view.row_stride);
  };
  expect_both(make_dense_features(rows), expected, "dense rows");
  expect_both(make_dense_features(make_transpose(rows).transpose()), expected,
              "rows in Fortran order");
  expect_both(make_dense_features(reverse_rows(rows)), reverse_rows(expected),
              "rows with a negative stride");
  expect_both(SparseMatrix(rows).features, expected, "sparse rows");

  const Matrix fractions =
      generate_matrix(1, row_count, [&](Index, Index) { return 1 / double(row_count); });
  for (const SparseMatrix sparse(rows);
       const FeatureMatrix& features : {make_dense_features(rows), sparse.features}) {
    expect_close(compute_column_statistics(features, RowNorm::none, nullptr).mean,
                 multiply_by_transpose(fractions, make_transpose(rows)), kRoundingTolerance<double>,
                 "the columns' mean");
  }

  rows(row_count - 1, feature_count - 1) = std::numeric_limits<double>::infinity();
  Matrix out(row_count, node_count);
  expect_throw<std::invalid_argument>(
      [&] { test.layer->transform<double>(make_dense_features(rows), out); },
      "infinity throws std::invalid_argument");
}

}  // namespace

TestLayer::TestLayer(Index feature_count, Index node_count, Activation function, RowNorm norm,
                     bool is_hadamard)
    : scaling{norm, make_random_row(feature_count), make_random_row(feature_count)},
      weights(make_random_matrix(feature_count, node_count)),
      bias(make_random_row(node_count)),
      activation(function) {
  auto projection = make_dense_projection<double>(weights);
  if (is_hadamard) {
    const Matrix signs = make_random_signs(3 * ceil_div(node_count, 64), 64);
    const Row input_signs = make_random_signs(1, feature_count);
    weights = compute_hadamard_weights(signs, input_signs, 0.5, node_count);
    projection = make_hadamard_projection(signs, input_signs, 0.5, node_count);
  }
  layer = std::make_shared<Layer>(scaling, std::move(projection), bias, activation);
}

Matrix TestLayer::compute_outputs(const Matrix& rows) const {
  const Matrix roots = generate_matrix(rows.rows(), rows.cols(), [&](Index i, Index j) {
    const double x = rows(i, j);
    return scaling.norm == RowNorm::hellinger ? std::copysign(std::sqrt(std::abs(x)), x) : x;
  });
  const Matrix gram = multiply_by_transpose(roots, roots);
  const Matrix scaled = generate_matrix(rows.rows(), rows.cols(), [&](Index i, Index j) {
    const bool skips_normalization = scaling.norm == RowNorm::none || gram(i, i) == 0;
    return (roots(i, j) / (skips_normalization ? 1 : std::sqrt(gram(i, i))) - scaling.center[j]) *
           scaling.scale[j];
  });
  const Matrix projected = multiply_by_transpose(scaled, make_transpose(weights));
  return generate_matrix(projected.rows(), projected.cols(), [&](Index i, Index j) {
    const double x = projected(i, j) + bias[j];
    if (activation == Activation::sigmoid) return 1 / (1 + std::exp(-x));
    return activation == Activation::tanh ? std::tanh(x) : std::max(x, 0.0);
  });
}

void check_layers() {
  Index variant = 0;
  for (const Index size : kBoundarySizes) {
    check_layer(size, 7, 17, variant++);
    check_layer(5, size, 33, variant++);
    check_layer(1 + size % 4, 9, size, variant++);
  }
}

}  // namespace telm::checks
