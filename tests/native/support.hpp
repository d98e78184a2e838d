// Assertions, random data, and naive reference implementations of the matrix operations.
#pragma once

#include <bit>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>

#include "model/output_layer.hpp"

namespace telm::checks {

// On both sides of the vector, tile and block widths of every instruction set.
constexpr Index kBoundarySizes[] = {1, 2, 15, 16, 17, 47, 48, 49, 127, 128, 129, 193, 257};

template <class T>
constexpr double kRoundingTolerance = std::is_same_v<T, float> ? 2e-5 : 1e-12;

inline int pass_count = 0;
inline int failure_count = 0;
inline std::string current_case;

inline void set_current_case(const char* name, std::initializer_list<Index> parameters) {
  current_case = name;
  for (const Index parameter : parameters) current_case += " " + std::to_string(parameter);
}

inline void expect(bool condition, const std::string& description) {
  ++(condition ? pass_count : failure_count);
  if (!condition) std::printf("FAILED %s: %s\n", current_case.c_str(), description.c_str());
}

template <class Error, class Action>
void expect_throw(const Action& action, const char* description) {
  try {
    action();
    expect(false, description);
  } catch (const Error&) {
    expect(true, description);
  }
}

template <class T = double, class Element>
MatrixOf<T> generate_matrix(Index rows, Index cols, const Element& element) {
  MatrixOf<T> result(rows, cols);
  T* out = result.data();
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) *out++ = T(element(i, j));
  }
  return result;
}

template <class T, class From>
MatrixOf<T> convert_matrix(Strided<From> values) {
  return generate_matrix<T>(values.rows, values.cols, values);
}

// Uniform in (-1, 1), and exact in float.
template <class T = double>
MatrixOf<T> make_random_matrix(Index rows, Index cols) {
  static std::minstd_rand generator;  // NOLINT(bugprone-random-generator-seed): repeatable
  return generate_matrix<T>(rows, cols,
                            [](Index, Index) { return int(generator() % 8191) / 4096. - 1; });
}

inline Row make_random_row(Index size) { return make_random_matrix(1, size); }

inline Matrix make_identity(Index size) {
  return generate_matrix(size, size, [](Index i, Index j) { return i == j; });
}

inline std::string format_shape(Input<double> matrix) {
  return std::to_string(matrix.rows) + " x " + std::to_string(matrix.cols);
}

// The tolerance is relative to the largest expected value, or to 1 if that is smaller.
inline void expect_close(Input<double> actual, Input<double> expected, double tolerance,
                         const std::string& description) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) {
    expect(false, description + " has shape " + format_shape(actual) + ", expected " +
                      format_shape(expected));
    return;
  }
  double error = 0;
  double scale = 1;
  for (Index i = 0; i < actual.rows; ++i) {
    for (Index j = 0; j < actual.cols; ++j) {
      const double difference = std::abs(actual(i, j) - expected(i, j));
      if (difference > error || std::isnan(difference)) error = difference;
      scale = std::max(scale, std::abs(expected(i, j)));
    }
  }
  expect(error <= tolerance * scale, description + " has an error of " +
                                         std::to_string(error / scale / tolerance) +
                                         " times the tolerance");
}

// a b^T
inline Matrix multiply_by_transpose(const Matrix& a, const Matrix& b) {
  const Index depth = a.cols();
  return generate_matrix(a.rows(), b.rows(), [&](Index i, Index j) {
    return std::inner_product(a.data() + i * depth, a.data() + (i + 1) * depth,
                              b.data() + j * depth, 0.0);
  });
}

inline Matrix make_transpose(Input<double> matrix) {
  return convert_matrix<double>(matrix.transposed());
}

// a + factor b
inline Matrix add_scaled(Input<double> a, double factor, Input<double> b) {
  return generate_matrix(a.rows, a.cols,
                         [&](Index i, Index j) { return a(i, j) + factor * b(i, j); });
}

// A view that broadcasts `row` to row_count rows.
inline Strided<const double> broadcast_row(const Row& row, Index row_count) {
  return {row.data(), row_count, row.size(), 0};
}

inline Matrix compute_scores(const OutputLayer& model, const Matrix& features) {
  return add_scaled(multiply_by_transpose(features, model.output_weights), 1,
                    broadcast_row(model.intercept, features.rows()));
}

inline Matrix make_hadamard_matrix(Index size) {
  return generate_matrix(
      size, size, [](Index i, Index j) { return std::popcount(std::size_t(i & j)) % 2 ? -1 : 1; });
}

// Minimizes sum_i w_i |h_i b + c - y_i|^2 + b precision b^T - 2 precision_mean b^T +
// intercept_alpha |c|^2.
OutputLayer fit_reference_ridge(const Matrix& features, const Matrix& y,
                                const Column& sample_weight, const Matrix& precision,
                                const Matrix& precision_mean, double intercept_alpha);

void check_platform();
void check_kernels();
void check_layers();
void check_ridge();
void check_source();
void check_objective();
void check_adaptation();

}  // namespace telm::checks
