#include "bindings/convert.hpp"

namespace telm::bindings {
namespace {

std::string format_shape(std::initializer_list<Index> shape) {
  std::string text;
  for (const Index size : shape) {
    text += (text.empty() ? "" : ", ") + (size == kAnySize ? "any" : std::to_string(size));
  }
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace

void require_shape(const py::array& array, std::initializer_list<Index> shape, const char* name) {
  require(bool(array), "{} must be an array of real numbers", name);
  const auto matches = [](Index expected, Index actual) {
    return expected == kAnySize || expected == actual;
  };
  if (std::ranges::equal(shape, std::span(array.shape(), std::size_t(array.ndim())), matches))
    return;
  raise_value_error("{} must have shape {}, got {}", name, format_shape(shape),
                    array.attr("shape"));
}

std::size_t find_option(const py::handle& value, std::span<const char* const> options,
                        const char* name) {
  const auto text = std::string(py::str(value));
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (text == options[index]) return index;
  }
  raise_value_error("{} must be one of {}, got {!r}", name,
                    std::vector<std::string>(options.begin(), options.end()), value);
}

double read_finite(const py::handle& value, const char* name) {
  require(PyNumber_Check(value.ptr()) != 0, "{} must be a number, got {!r}", name, value);
  const auto number = value.cast<double>();
  require(std::isfinite(number), "{} must be finite, got {}", name, number);
  return number;
}

double read_nonnegative(const py::handle& value, const char* name) {
  const double number = read_finite(value, name);
  require(number >= 0, "{} must be at least 0, got {}", name, number);
  return number;
}

double read_positive(const py::handle& value, const char* name) {
  const double number = read_finite(value, name);
  require(number > 0, "{} must be positive, got {}", name, number);
  return number;
}

std::optional<double> read_optional_nonnegative(const py::handle& value, const char* name) {
  if (value.is_none()) return {};
  return read_nonnegative(value, name);
}

Matrix read_matrix(const py::handle& value, Index row_count, Index column_count, const char* name) {
  const auto array = Array<double>::ensure(value);
  require_shape(array, {row_count, column_count}, name);
  Matrix matrix = Eigen::Map<const Matrix>(array.data(), array.shape(0), array.shape(1));
  require(is_finite(matrix), "{} contains NaN or infinity", name);
  return matrix;
}

Row read_row(const py::handle& value, Index size, const char* name) {
  const auto array = Array<double>::ensure(value);
  require_shape(array, {size}, name);
  Row row = Eigen::Map<const Row>(array.data(), array.size());
  require(is_finite(row), "{} contains NaN or infinity", name);
  return row;
}

}  // namespace telm::bindings
