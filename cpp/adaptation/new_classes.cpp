#include "adaptation/new_classes.hpp"

#include "adaptation/defaults.hpp"
#include "model/calibration.hpp"

namespace telm {

Dataset drop_new_class_rows(const Dataset& labeled, const SourceStatistics& source) {
  const Index source_class_count = source.coefficients.rows();
  if (labeled.labels.output_count == source_class_count) return labeled;
  std::vector<Index> indices;
  for (Index i = 0; i < labeled.row_count(); ++i) {
    if (labeled.labels.get_stratum(i) < source_class_count) indices.push_back(i);
  }
  return labeled.take(indices);
}

void append_new_classes(OutputLayer& model, const RidgeFit& target_only_fit) {
  const Index source_class_count = model.output_weights.rows();
  const Index class_count = target_only_fit.output_weights.rows();
  const Index new_class_count = class_count - source_class_count;
  model.output_weights.conservativeResize(class_count, Eigen::NoChange);
  model.intercept.conservativeResize(class_count);
  model.output_weights.bottomRows(new_class_count) =
      target_only_fit.output_weights.bottomRows(new_class_count);
  model.intercept.tail(new_class_count) = target_only_fit.intercept.tail(new_class_count);
  model.temperature *=
      get_typical_temperature(class_count) / get_typical_temperature(source_class_count);
}

void scale_new_class_scores(OutputLayer& model, const SourceStatistics& source) {
  const Index new_class_count = model.output_weights.rows() - source.coefficients.rows();
  if (new_class_count == 0) return;
  const double scale = source.is_centered ? kNewClassScoreScale : 1;
  model.output_weights.bottomRows(new_class_count) *= scale;
  model.intercept.tail(new_class_count) =
      scale * (model.intercept.tail(new_class_count).array() + 1) - 1;
  if (model.output_weights.rows() != 2) return;
  // A binary classifier predicts from one score, so output 0 must be the negative of output 1.
  model.output_weights.row(0) = -model.output_weights.row(1);
  model.intercept[0] = -model.intercept[1];
}

}  // namespace telm
