// The default RidgeBackend, on the core's own kernels.
#pragma once

#include "ridge/normal_equations.hpp"

namespace telm {

const RidgeBackend& get_cpu_backend();

// The design's backend if it has one, and otherwise the CPU's.
inline const RidgeBackend& resolve_backend(const Design& design) {
  return design.backend() != nullptr ? *design.backend() : get_cpu_backend();
}

}  // namespace telm
