#include "active_learning/variance_reduction.hpp"
#include "bindings/data.hpp"
#include "bindings/model.hpp"
#include "bindings/source.hpp"

namespace telm::bindings {
namespace {

py::array select_queries(const SourceHandle& source, const py::object& X,
                         const Array<bool>& is_labeled, Index count, bool is_classification,
                         bool allow_rescaling, const PredictorHandle* predictor, int n_threads) {
  const Dataset dataset = read_features(X, source.layer->feature_count());
  require_shape(is_labeled, {dataset.row_count()}, "is_labeled");
  const QueryOptions options{{is_labeled.data(), std::size_t(is_labeled.size())},
                             count,
                             is_classification,
                             allow_rescaling,
                             predictor != nullptr ? predictor->predictor.get() : nullptr};
  const Index unlabeled_count = std::ranges::count(options.is_labeled, false);
  require(count > 0 && count <= unlabeled_count, "n must lie in [1, {}], got {}", unlabeled_count,
          count);
  require(predictor == nullptr || predictor->layer->feature_count() == dataset.features.cols,
          "predictor must have the {} features of X", dataset.features.cols);
  return to_index_array(
      run(n_threads, [&] { return suggest(source.statistics, *source.layer, dataset, options); }));
}

}  // namespace

void bind_active_learning(py::module_& module) {
  module.def("select_queries", &select_queries, "source"_a, "X"_a, "is_labeled"_a, "count"_a,
             "is_classification"_a, "allow_rescaling"_a, "predictor"_a, "n_threads"_a);
}

}  // namespace telm::bindings
