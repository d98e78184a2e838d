// Validation across groups, such as devices or batches. Each group is predicted by a fit on the
// others, which measures the error in a new domain. Leave-one-out rewards recognizing the group.
#pragma once

#include "selection/alpha_search.hpp"

namespace telm {

struct GroupValidation {
  GroupedSubsample grouped;
  Matrix scores;  // the out-of-group scores of the subsample, rows x outputs
  // Fractions of each output's variance. In classification, every class has the pooled value.
  Row errors;               // the mean squared residual
  Row group_mean_variance;  // of the groups' means of y
};

// Empty unless the rows have at least two groups, one of which has several rows.
//
// Updates `search_result`, which comes from leave-one-out. In classification, the temperature is
// fitted to the out-of-group scores. In regression, alpha is selected by the out-of-group error
// unless options.alpha is set, and the errors are those about each group's mean residual.
std::optional<GroupValidation> validate_across_groups(const Layer& layer,
                                                      const SearchSubsample& subsample,
                                                      const FitOptions& options,
                                                      AlphaSearchResult& search_result);

}  // namespace telm
