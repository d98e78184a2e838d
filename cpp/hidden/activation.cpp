#include "hidden/activation.hpp"

#include "hidden/defaults.hpp"
#include "kernels/sigmoid.hpp"
#include "linalg/dense.hpp"

namespace telm {

template <class T>
void activate(Activation activation, Strided<T> rows, const T* bias) {
  using Array = Eigen::Array<T, 1, Eigen::Dynamic>;
  const Index padded_cols = round_up(rows.cols, kCacheLineBytes / sizeof(T));
  const Eigen::Map<const Array, Eigen::Aligned64> bias_row(bias, padded_cols);
  clear_padding(rows);
  for (Index i = 0; i < rows.rows; ++i) {
    Eigen::Map<Array, Eigen::Aligned64> row(rows.at(i), padded_cols);
    switch (activation) {
      case Activation::sigmoid:
        for (Index j = 0; j < padded_cols; j += simd::kLanes<T>) {
          simd::store(rows.at(i) + j,
                      sigmoid<T>(simd::load(rows.at(i) + j) + simd::load(bias + j)));
        }
        break;
      case Activation::tanh:
        row = (row + bias_row).tanh();
        break;
      case Activation::relu:
        row = (row + bias_row).max(T{0});
        break;
    }
  }
  clear_padding(rows);
}

double estimate_activation_error(Activation activation, double preactivation_error,
                                 double preactivation_rms) {
  if (activation == Activation::sigmoid) {
    return kTypicalSigmoidSlope * preactivation_error + kSigmoidEvaluationError;
  }
  if (activation == Activation::tanh) {
    return kTypicalTanhSlope * preactivation_error +
           kTanhEvaluationError * std::min(preactivation_rms, 1.0);
  }
  return kTypicalReluSlope * preactivation_error;
}

template void activate(Activation, Strided<float>, const float*);
template void activate(Activation, Strided<double>, const double*);

}  // namespace telm
