// How targets will be fitted, which determines the accuracy that the source's solve needs.
#pragma once

#include <cstdint>
#include <optional>

namespace telm {

enum class Alignment : std::uint8_t { projection, paper };

// An empty parameter is selected automatically.
struct PartialTransferParameters {
  std::optional<double> alpha;
  std::optional<double> source_weight;
  std::optional<double> alignment_weight;

  [[nodiscard]] bool is_complete() const { return alpha && source_weight && alignment_weight; }
};

struct TransferOptions {
  Alignment alignment;
  PartialTransferParameters parameters;

  [[nodiscard]] bool is_default() const {
    return alignment == Alignment::projection && !parameters.alpha && !parameters.source_weight &&
           !parameters.alignment_weight;
  }
};

}  // namespace telm
