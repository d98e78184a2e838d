#include "ridge/sufficient_statistics.hpp"

#include <stdexcept>
#include <string>

namespace telm {

void require_finite(const SufficientStatistics& statistics) {
  const bool is_y_finite = statistics.y_gram.allFinite();
  if (is_y_finite && std::isfinite(statistics.gram_trace)) return;
  throw std::invalid_argument(std::string("the sufficient statistics overflow: ") +
                              (is_y_finite ? "X" : "y") +
                              " or sample_weight is too large in magnitude; rescale it");
}

}  // namespace telm
