// What only tests and benchmarks use.
#include "bindings/convert.hpp"
#include "platform/profiling.hpp"

namespace telm::bindings {
namespace {

// The calling thread's seconds in each phase since the previous call.
py::dict take_phase_seconds() {
  const PhaseLog log = std::exchange(phase_log, {});
  py::dict seconds;
  for (std::size_t i = 0; const char* name : {"hidden", "gram", "cholesky", "refine", "parallel"}) {
    seconds[name] = log.seconds[i++];
  }
  return seconds;
}

}  // namespace

void bind_testing(py::module_& module) {
  bind_class<ExecutionOptions>(module, "ExecutionOptions")
      .def_readwrite("min_parallel_flops", &ExecutionOptions::min_parallel_flops)
      .def_readwrite("min_mixed_saving_flops", &ExecutionOptions::min_mixed_saving_flops)
      .def_readwrite("row_cache_bytes", &ExecutionOptions::row_cache_bytes)
      .def_readwrite("allow_dot_products", &ExecutionOptions::allow_dot_products)
      .def_readwrite("system_root", &ExecutionOptions::system_root);
  module.attr("execution_options") = py::cast(&module_options, py::return_value_policy::reference);
  module.def("take_phase_seconds", &take_phase_seconds);
}

}  // namespace telm::bindings
