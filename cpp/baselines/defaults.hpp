// The tuned constants of baselines/, each with its reason.
#pragma once

#include <array>

#include "platform/parallel.hpp"

namespace telm {

// DAELM's search is cubic in its rows, so it samples at most this many target and support rows.
inline constexpr Index kDaelmSearchTargetRows = 400;
inline constexpr Index kDaelmSearchSupportRows = 200;
// The candidates for a support row's weight. All are below 1, since target rows matter more.
inline constexpr std::array kSupportWeights{0.003, 0.03, 0.3};
// SS-ELM's graph weight, relative to the labeled rows' mean weight so that their scale cancels.
inline constexpr double kDefaultGraphWeight = 0.03;

}  // namespace telm
