#include "bindings/convert.hpp"

namespace telm::bindings {

void bind_platform(py::module_& module) {
  module.attr("EIGEN_VERSION") =
      std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
#ifdef __clang__
  module.attr("COMPILER") = "Clang " __clang_version__;
#else
  module.attr("COMPILER") = "GCC " __VERSION__;
#endif
  module.def("get_default_thread_count", &get_default_thread_count);
  module.def("require_memory", &require_module_memory, "byte_count"_a, "purpose"_a, "hint"_a);
}

}  // namespace telm::bindings
