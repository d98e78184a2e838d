// Selects the target rows to label next. The outputs are modeled as a Gaussian process, and each
// query is the row whose label most reduces the posterior variance summed over the candidates.
#pragma once

#include "hidden/design.hpp"
#include "model/predictor.hpp"
#include "source/statistics.hpp"

namespace telm {

struct QueryOptions {
  std::span<const bool> is_labeled;  // for each row
  Index count;                       // at most the number of unlabeled rows
  bool is_classification;
  bool allow_rescaling;
  // A classifier fitted on the labels so far, or null. Rows that it is uncertain of weigh more.
  const Predictor* current;
};

// Row indices, best first. Isolated rows, and then duplicates, rank last.
std::vector<Index> suggest(const SourceStatistics& source, const Layer& layer, const Dataset& pool,
                           const QueryOptions& options);

}  // namespace telm
