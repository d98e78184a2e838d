// The outputs of classes that the target has and the source lacks. They follow the source's.
#pragma once

#include "model/output_layer.hpp"
#include "source/statistics.hpp"

namespace telm {

// The rows whose class the source has: in regression, all of them.
Dataset drop_new_class_rows(const Dataset& labeled, const SourceStatistics& source);

// Appends the outputs of `target_only_fit` that the model lacks.
void append_new_classes(OutputLayer& model, const RidgeFit& target_only_fit);

// s <- kNewClassScoreScale (s + 1) - 1, since the source contributes only to its own classes.
void scale_new_class_scores(OutputLayer& model, const SourceStatistics& source);

}  // namespace telm
