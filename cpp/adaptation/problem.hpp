// The inputs and the result of an adaptation.
#pragma once

#include "adaptation/objective/basis_prior.hpp"
#include "hidden/design.hpp"
#include "source/standardization.hpp"

namespace telm {

struct AdaptOptions {
  TransferOptions transfer;
  Form form;
  bool use_mixed_precision;
  bool allow_rescaling;  // whether the target's layer may have its own center and scale
};

struct AdaptResult {
  OutputLayer output_layer;
  std::optional<TransferParameters> parameters;  // empty without labels
  std::shared_ptr<const Layer> layer{};          // null if it is the source's
};

struct SupervisedProblem {
  const SourceStatistics& source;
  const Layer& source_layer;
  const Dataset& labeled;            // with the caller's sample weights
  std::optional<Dataset> unlabeled;  // at most kMaxGraphRows together with the labeled rows
  const AdaptOptions& options;

  [[nodiscard]] PriorStandardization make_standardization() const {
    return {source, source_layer, labeled.labels.is_classification(), labeled.labels.output_count,
            labeled.compute_stratum_weights().sum() / double(labeled.row_count())};
  }
};

}  // namespace telm
