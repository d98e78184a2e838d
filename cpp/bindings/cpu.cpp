// A separate module, built for the baseline, so that the query runs on every processor.
#include <pybind11/pybind11.h>

#include "platform/cpu_features.hpp"

PYBIND11_MODULE(_cpu, module) {
  module.def("get_best_instruction_set", [] {
    const telm::CpuFeatures features = telm::probe_cpu();
    return features.avx512 ? "avx512" : features.avx2 ? "avx2" : "baseline";
  });
}
