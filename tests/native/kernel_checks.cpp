// Outputs have no padding here, so that AddressSanitizer reports a write past their last row.
#include "kernels/cholesky.hpp"
#include "kernels/gram.hpp"
#include "kernels/hadamard.hpp"
#include "kernels/panel_cholesky.hpp"
#include "linalg/symmetric.hpp"
#include "support.hpp"

namespace telm::checks {
namespace {

constexpr Update kUpdates[] = {Update::assign, Update::add, Update::subtract};

Matrix apply_update(const Matrix& before, Update update, const Matrix& change) {
  return update == Update::assign ? change
                                  : add_scaled(before, update == Update::add ? 1 : -1, change);
}

// The same values in the type T, stored by rows or by columns.
template <class T>
struct Operand {
  MatrixOf<T> storage;
  Strided<const T> view;

  Operand(Input<double> values, bool is_column_major)
      : storage(convert_matrix<T>(is_column_major ? values.transposed() : values)), view(storage) {
    if (is_column_major) view = view.transposed();
  }
};

template <class T>
Matrix convert_to_double(const MatrixOf<T>& values) {
  return convert_matrix<double, const T>(values);
}

template <class Out, class T>
void check_product(Index rows, Index cols, Index depth, Index variant) {
  set_current_case("product", {sizeof(Out), sizeof(T), rows, cols, depth, variant});
  const Matrix a = make_random_matrix(rows, depth);
  const Matrix b = make_random_matrix(cols, depth);
  const Update update = kUpdates[variant % 3];
  MatrixOf<Out> c = make_random_matrix<Out>(rows, cols);
  const Matrix expected = apply_update(convert_to_double(c), update, multiply_by_transpose(a, b));
  multiply<Out, T>(c, Operand<T>(a, variant % 2 == 1).view,
                   Operand<T>(b, variant % 4 > 1).view.transposed(), update);
  expect_close(convert_to_double(c), expected, kRoundingTolerance<T>, "the product");
}

template <class T>
void check_gram(Index row_count, Index depth, Index variant) {
  set_current_case("gram", {sizeof(T), row_count, depth, variant});
  const Matrix a = make_random_matrix(row_count, depth);
  const Operand<T> operand(a, variant % 2 == 1);
  const Update update = kUpdates[variant % 3];
  const Matrix before = make_identity(row_count);
  const Matrix expected = apply_update(before, update, multiply_by_transpose(a, a));
  const auto expect_gram = [&](const auto& compute, double tolerance, const char* description) {
    MatrixOf<T> gram = convert_matrix<T, const double>(before);
    compute(Strided<T>(gram));
    mirror_upper<T>(gram);
    expect_close(convert_to_double(gram), expected, tolerance, description);
  };
  expect_gram([&](Strided<T> gram) { update_gram(gram, operand.view, update); },
              kRoundingTolerance<T>, "the Gram matrix");
  if constexpr (std::is_same_v<T, float>) {
    for (const Quantizer& quantizer : get_available_quantizers()) {
      expect_gram(
          [&](Strided<T> gram) {
            update_quantized_gram(gram, operand.view, update, quantizer.arithmetic);
          },
          2 / quantizer.max_integer, "the integer Gram matrix");
    }
  }
}

template <class T>
void check_cholesky(Index size, Index rhs_count) {
  set_current_case("cholesky", {sizeof(T), size, rhs_count});
  const Matrix a = make_random_matrix(size, 5);
  const Matrix gram = add_scaled(multiply_by_transpose(a, a), double(size), make_identity(size));
  MatrixOf<T> factor = convert_matrix<T, const double>(gram);
  factor_cholesky<T>(factor);

  const Matrix solution = make_random_matrix(rhs_count, size);
  MatrixOf<T> rhs = convert_matrix<T, const double>(multiply_by_transpose(solution, gram));
  solve_cholesky<T>(factor, rhs);
  expect_close(convert_to_double(rhs), solution, kRoundingTolerance<T>, "the solution");

  const Matrix lower =
      generate_matrix(size, size, [&](Index i, Index j) { return j <= i ? factor(j, i) : 0; });
  MatrixOf<T> inverse = convert_matrix<T, const double>(make_identity(size));
  solve_forward<T>(factor, inverse);
  expect_close(
      multiply_by_transpose(
          multiply_by_transpose(solution, make_transpose(convert_to_double(inverse))), lower),
      solution, kRoundingTolerance<T>, "the inverse factor");

  const PanelCholesky<T> panels(size, [&](Strided<T> columns, Index first) {
    map(columns) = gram.block(0, first, columns.rows, columns.cols).template cast<T>();
  });
  MatrixOf<T> actual = MatrixOf<T>::Zero(size, size);
  panels.invert([&](Strided<const T> columns, Index first) {
    actual.block(first, first, columns.rows, columns.cols) = map(columns);
  });
  expect_close(make_transpose(convert_to_double(actual)), convert_to_double(inverse),
               kRoundingTolerance<T>, "the panels' inverse");
  actual.resize(size, rhs_count);
  panels.solve_forward(convert_matrix<T, const double>(multiply_by_transpose(solution, lower)),
                       [&](Strided<const T> columns, Index first) {
                         actual.middleCols(first, columns.cols) = map(columns);
                       });
  expect_close(make_transpose(convert_to_double(actual)), solution, kRoundingTolerance<T>,
               "the panels' solution");

  for (const T pivot : {T{-1}, std::numeric_limits<T>::quiet_NaN()}) {
    factor = convert_matrix<T, const double>(gram);
    factor(size - 1, size - 1) = pivot;
    expect_throw<NotPositiveDefinite>([&] { factor_cholesky<T>(factor); }, "a bad pivot throws");
  }
}

void check_invert_spd(Index size) {
  set_current_case("invert_spd", {size});
  const Matrix a = make_random_matrix(size, 5);
  const Matrix gram = add_scaled(multiply_by_transpose(a, a), 1, make_identity(size));
  expect_close(multiply_by_transpose(invert_spd(gram), gram), make_identity(size),
               kRoundingTolerance<double>, "G^-1 G");
  expect_throw<NotPositiveDefinite>([&] { invert_spd(-gram); }, "a negative pivot throws");
}

template <class T>
void check_hadamard(Index size) {
  set_current_case("hadamard", {sizeof(T), size});
  MatrixOf<T> values = make_random_matrix<T>(1, size);
  const MatrixOf<T> signs = make_random_matrix<T>(1, size);
  const Matrix input =
      generate_matrix(1, size, [&](Index, Index j) { return values(j) * signs(j); });
  apply_signed_hadamard(values.data(), values.data(), signs.data(), size);
  expect_close(convert_to_double(values), multiply_by_transpose(input, make_hadamard_matrix(size)),
               kRoundingTolerance<T>, "the transform");
}

template <class T>
void check_kernels_for_type() {
  Index variant = 0;
  for (const Index size : kBoundarySizes) {
    for (const Index other : {1, 2, 17, 49}) {
      check_product<T, T>(size, other, 19, variant++);
      check_product<T, T>(other, size, 3, variant++);
      check_product<double, T>(other, 9, 2 * size + 1, variant++);
    }
    check_gram<T>(size, 1, variant++);
    check_gram<T>(size, 35, variant++);
    check_gram<T>(19, 9 * size, variant++);
    check_cholesky<T>(size, 1);
    check_cholesky<T>(size, 19);
  }
  check_product<T, T>(129, 193, 257, 0);
  check_cholesky<T>(449, 3);
  for (Index size = kMinHadamardSize; size <= 1024; size *= 2) check_hadamard<T>(size);
}

}  // namespace

void check_kernels() {
  // Printed, since a CPU or emulator without quantizers skips their checks.
  for (const Quantizer& quantizer : get_available_quantizers()) {
    std::printf("checking integers up to %g\n", quantizer.max_integer);
  }
  check_kernels_for_type<float>();
  {
    ExecutionOptions options = get_execution_options();
    options.allow_dot_products = false;
    const ExecutionScope scope(options);
    for (const Index size : kBoundarySizes) check_gram<float>(size, 35, size);
    check_gram<float>(19, 1100, 0);
  }
  check_kernels_for_type<double>();
  for (const Index size : kBoundarySizes) check_invert_spd(size);
}

}  // namespace telm::checks
