// The packed operand of a product: a row_count x depth matrix, split into panels of nr rows. Each
// panel is stored transposed, so that the microkernel reads it sequentially.
#pragma once

#include <cstdint>

#include "kernels/strided.hpp"

namespace telm {

enum class Update : std::uint8_t { assign, add, subtract };

template <class T>
class Panels {
 public:
  Panels() = default;
  Panels(Index row_count, Index depth);  // uninitialized
  // A single panel has only as many vectors as its rows need, unless is_full_width is set, which
  // update_gram requires.
  explicit Panels(Strided<const T> operand, bool is_full_width = false);

  static Index width();  // nr
  [[nodiscard]] Index row_count() const { return row_count_; }
  [[nodiscard]] Index depth() const { return depth_; }
  [[nodiscard]] Index panel_count() const { return ceil_div(row_count_, width()); }

  // A depth x nr matrix. Its columns past the last row of the operand are zero.
  [[nodiscard]] Strided<T> panel(Index index) const {
    return {static_cast<T*>(storage_.get()) + index * depth_ * stride_, depth_, stride_, stride_};
  }

 private:
  Panels(Index row_count, Index depth, Index stride);

  Index row_count_ = 0;
  Index depth_ = 0;
  Index stride_ = 0;
  Storage storage_;
};

// panel = operand^T, padded with zeros, for an operand of at most width() rows in any layout.
template <class T>
void pack_panel(Strided<T> panel, Input<T> operand);

// Zeroes each row from its last column to the end of that cache line. `rows` views a Buffer.
template <class T>
void clear_padding(Strided<T> rows);

// destination = source, where `source` has any layout. Serial.
template <class T>
void copy_matrix(Strided<T> destination, Input<T> source);

}  // namespace telm
