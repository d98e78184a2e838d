#include "bindings/data.hpp"
#include "bindings/hidden.hpp"
#include "kernels/cholesky.hpp"
#include "linalg/symmetric.hpp"

namespace telm::bindings {
namespace {

// Calls job(T{}), where T is float or double according to the array's item size.
template <class Job>
auto dispatch_float_type(const py::array& array, const Job& job) {
  return array.itemsize() == 4 ? job(float{}) : job(double{});
}

py::array compute_hidden_output(const py::array& X, const py::array& W, const py::object& b,
                                const py::str& activation, int n_threads) {
  const FeatureMatrix features = read_dense_features(X);
  const Row bias = read_row(b, kAnySize, "b");
  require_shape(W, {features.cols, bias.size()}, "W");
  auto projection = dispatch_float_type(W, [&]<class T>(T /*tag*/) {
    const Strided<const T> weights = make_view<T>(W, "W");
    require(weights.col_stride == 1 || weights.cols == 1, "W must have contiguous rows");
    return run(n_threads, [&] { return make_dense_projection(weights); });
  });
  const Layer layer({RowNorm::none, Row::Zero(features.cols), Row::Ones(features.cols)},
                    std::move(projection), bias, read_activation(activation));
  const auto transform = [&]<class T>(T /*tag*/) -> py::array {
    const OutputArray<T> output(features.rows, layer.node_count());
    run(n_threads, [&] { layer.transform(features, output.view); });
    return output.array;
  };
  return features.type.kind == 'f' ? dispatch_float_type(X, transform) : transform(double{});
}

py::array compute_gram_matrix(const py::array& H, bool is_dual, int n_threads) {
  return dispatch_float_type(H, [&]<class T>(T /*tag*/) -> py::array {
    const Strided<const T> activations = make_view<T>(H, "H");
    const Strided<const T> operand = is_dual ? activations : activations.transposed();
    const OutputArray<T> output(operand.rows, operand.rows, "use the other form");
    run(n_threads, [&] { compute_full_gram(output.view, operand); });
    return output.array;
  });
}

py::array solve_shifted_system(const py::array& G, const py::array& R, double alpha,
                               int n_threads) {
  return dispatch_float_type(G, [&]<class T>(T /*tag*/) -> py::array {
    const Strided<const T> rhs = make_view<T>(R, "R");
    require_shape(G, {rhs.rows, rhs.rows}, "G");
    const Strided<const T> gram = make_view<T>(G, "G");
    const OutputArray<T> output(rhs.rows, rhs.cols);
    run(n_threads, [&] { solve_shifted(output.view, gram, rhs, alpha); });
    return output.array;
  });
}

// NumPy's copy runs on one thread.
py::array copy_weights(const py::array& weights, int n_threads) {
  const Strided<const double> input = make_view<double>(weights, "weights");
  const OutputArray<double> output(input.rows, input.cols, "use fewer hidden nodes");
  run(n_threads, [&] { copy_in_parallel(output.view, input); });
  return output.array;
}

}  // namespace

void bind_kernels(py::module_& module) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      if (exception) std::rethrow_exception(exception);
    } catch (const NotPositiveDefinite& error) {
      py::set_error(py::module_::import("numpy.linalg").attr("LinAlgError"), error.what());
    }
  });
  module.def("has_int8_kernel", [] {
    const ExecutionScope scope(module_options);
    return has_quantizer(Arithmetic::int8);
  });
  module.def("compute_hidden_output", &compute_hidden_output, "X"_a, "W"_a, "b"_a, "activation"_a,
             "n_threads"_a);
  module.def("compute_gram", &compute_gram_matrix, "H"_a, "is_dual"_a, "n_threads"_a);
  module.def("solve_cholesky", &solve_shifted_system, "G"_a, "R"_a, "alpha"_a, "n_threads"_a);
  module.def("copy_weights", &copy_weights, "weights"_a, "n_threads"_a);
}

}  // namespace telm::bindings
