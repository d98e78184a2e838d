// Fit options, the output layer, and Python's class Predictor.
#pragma once

#include "bindings/hidden.hpp"
#include "model/predictor.hpp"

namespace telm::bindings {

struct PredictorHandle {
  LayerHandle layer;  // keeps dense input weights alive
  std::unique_ptr<const Predictor> predictor;
};

// `form` replaces the record's own, which may be "auto".
FitOptions read_fit_options(const py::handle& record, Form form);

Uncertainty read_uncertainty(const py::handle& record, Index feature_count, Index output_count);

// Every fit passes its result through this before returning it.
void require_finite_weights(const OutputLayer& output_layer);

}  // namespace telm::bindings
