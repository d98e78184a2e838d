// A regression with very many outputs, solved a batch of outputs at a time. One solve holds
// matrices of outputs x outputs entries, so batches keep the memory linear in the output count.
#pragma once

#include "hidden/design.hpp"
#include "model/output_layer.hpp"

namespace telm {

// Weighted sums of squares about the mean, one for each output.
struct TrainingSums {
  double total_weight = 0;
  Row y_squares{};
  Row residual_squares{};
};

TrainingSums get_training_sums(const RidgeFit& fit);

// The number of outputs in one solve. A classifier's, and a source's for transfer, are all solved
// together, since the temperature and the alignment couple them.
Index get_batch_output_count(const Labels& labels, bool is_for_transfer);

// The labels must be regression targets.
std::pair<OutputLayer, TrainingSums> solve_output_batches(const HiddenLayerDesign& design,
                                                          const RidgeOptions& options);

}  // namespace telm
