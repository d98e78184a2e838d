// Python's class Source: what adaptation needs from the source fit, validated and copied once.
#pragma once

#include "bindings/hidden.hpp"
#include "source/statistics.hpp"

namespace telm::bindings {

struct SourceHandle {
  LayerHandle layer;
  SourceStatistics statistics;
};

// From a FitOptions record. Empty unless the estimator is TELM-OWA.
std::optional<TransferOptions> read_transfer_options(const py::handle& record);

}  // namespace telm::bindings
