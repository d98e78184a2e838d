// Conversions between Python values and the core's. Every shape is checked, so that no argument can
// make the core read out of bounds.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>
#include <string>

#include "bindings/run.hpp"
#include "linalg/dense.hpp"

namespace telm::bindings {

namespace py = pybind11;
using py::literals::operator""_a;

// Converting to this copies an array of another dtype, layout or alignment.
constexpr int kAligned = py::detail::npy_api::NPY_ARRAY_ALIGNED_;
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast | kAligned>;

// Raises ValueError. `format` has the syntax of Python's str.format.
template <class... Values>
[[noreturn]] void raise_value_error(const char* format, const Values&... values) {
  throw std::invalid_argument(py::str(format).format(values...));
}

template <class... Values>
void require(bool condition, const char* format, const Values&... values) {
  if (!condition) raise_value_error(format, values...);
}

constexpr Index kAnySize = -1;

// `array` is null if the conversion to an array failed.
void require_shape(const py::array& array, std::initializer_list<Index> shape, const char* name);

// The index of str(value) in `options`.
std::size_t find_option(const py::handle& value, std::span<const char* const> options,
                        const char* name);

double read_finite(const py::handle& value, const char* name);
double read_nonnegative(const py::handle& value, const char* name);
double read_positive(const py::handle& value, const char* name);
std::optional<double> read_optional_nonnegative(const py::handle& value, const char* name);

// Finite copies. Copying also gives them the alignment that makes Eigen's reductions reproducible.
Matrix read_matrix(const py::handle& value, Index row_count, Index column_count, const char* name);
Row read_row(const py::handle& value, Index size, const char* name);

// Of an aligned, non-empty 2-D array in any layout, which must outlive the view.
template <class T>
Strided<const T> make_view(const py::array& array, const char* name) {
  constexpr auto kItemSize = Index(sizeof(T));
  require_shape(array, {kAnySize, kAnySize}, name);
  require(py::isinstance<py::array_t<T>>(array) && (array.flags() & kAligned) != 0,
          "{} must be an aligned array of {}-byte floats", name, kItemSize);
  require(array.size() > 0, "{} must not be empty", name);
  return {static_cast<const T*>(array.data()), array.shape(0), array.shape(1),
          array.strides(0) / kItemSize, array.strides(1) / kItemSize};
}

// A new array for the core to write into.
template <class T>
struct OutputArray {
  Array<T> array;
  Strided<T> view;

  OutputArray(Index row_count, Index column_count, const char* hint = "pass fewer rows at a time")
      : array((require_module_memory(double(row_count) * double(column_count) * sizeof(T),
                                     "the result", hint),
               std::vector{row_count, column_count})),
        view(array.mutable_data(), row_count, column_count, column_count) {}
};

template <class Dense>
py::array to_array(const Dense& dense) {
  using T = typename Dense::Scalar;
  // Filled here, since pybind11 would allocate a second array to copy from.
  auto array = Dense::IsVectorAtCompileTime ? py::array_t<T>(dense.size())
                                            : py::array_t<T>({dense.rows(), dense.cols()});
  Eigen::Map<MatrixOf<T>>(array.mutable_data(), dense.rows(), dense.cols()) = dense;
  return array;
}

inline py::array to_index_array(const std::vector<Index>& indices) {
  return py::array_t<Index>(Index(indices.size()), indices.data());
}

// Each instruction set's module has its own copy of every class.
template <class T>
py::class_<T> bind_class(py::module_& module, const char* name) {
  return py::class_<T>(module, name, py::module_local());
}

// A property getter that copies an Eigen member into a new array.
template <class Record, class Dense>
auto make_array_getter(Dense Record::* member) {
  return [member](const Record& record) { return to_array(record.*member); };
}

// One for each file. The order matters: a signature names only classes that are already bound.
void bind_platform(py::module_& module);
void bind_kernels(py::module_& module);
void bind_data(py::module_& module);
void bind_hidden(py::module_& module);
void bind_ridge(py::module_& module);
void bind_model(py::module_& module);
void bind_selection(py::module_& module);
void bind_source(py::module_& module);
void bind_adaptation(py::module_& module);
void bind_active_learning(py::module_& module);
void bind_baselines(py::module_& module);
void bind_testing(py::module_& module);

}  // namespace telm::bindings
