// The arguments of a ridge fit.
#pragma once

#include "bindings/data.hpp"
#include "bindings/hidden.hpp"
#include "hidden/design.hpp"
#include "ridge/ridge.hpp"

namespace telm::bindings {

Form read_form(const py::handle& name);

// `layer` and `dataset` give the expected sizes.
Shift read_shift(const py::handle& record, const Layer& layer, const Dataset& dataset);

// The array must outlive the result.
std::span<const double> read_packed_statistics(const Array<double>& array, const Shift& shift);

}  // namespace telm::bindings
