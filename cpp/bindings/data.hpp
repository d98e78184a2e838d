// The caller's rows, validated and read in place. _core.pyi declares the records' fields.
#pragma once

#include "bindings/convert.hpp"
#include "data/dataset.hpp"

namespace telm::bindings {

// The array must outlive the result.
FeatureMatrix read_dense_features(const py::array& array);

// From an array or a FeatureMatrix record, and from a Dataset record. The result keeps Python
// arrays alive, so it must be destroyed with the GIL held.
Dataset read_features(const py::handle& record, Index feature_count = kAnySize);
Dataset read_dataset(const py::handle& record, Index feature_count = kAnySize);

}  // namespace telm::bindings
