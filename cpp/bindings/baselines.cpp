#include "baselines/daelm.hpp"
#include "baselines/ss_elm.hpp"
#include "bindings/model.hpp"
#include "bindings/ridge.hpp"
#include "graph/defaults.hpp"

namespace telm::bindings {
namespace {

// Minimizes loss(primary) + term_weight * loss(auxiliary) + alpha |beta|^2.
template <auto Fit>
BaselineFit fit_baseline(const LayerHandle& layer, const py::object& primary_record,
                         const py::object& auxiliary_record, std::optional<double> term_weight,
                         const py::object& options_record, const py::str& form, int n_threads) {
  const HiddenLayerDesign primary(*layer, read_dataset(primary_record, layer->feature_count()));
  const HiddenLayerDesign auxiliary(*layer, read_dataset(auxiliary_record, layer->feature_count()));
  require(auxiliary.shape().output_count == primary.shape().output_count,
          "auxiliary has {} outputs, but primary has {}", auxiliary.shape().output_count,
          primary.shape().output_count);
  const FitOptions options = read_fit_options(options_record, read_form(form));
  BaselineFit fit = run(n_threads, [&] { return Fit(primary, auxiliary, term_weight, options); });
  require_finite_weights(fit.output_layer);
  return fit;
}

}  // namespace

void bind_baselines(py::module_& module) {
  module.attr("MAX_GRAPH_ROWS") = kMaxGraphRows;
  module.attr("GRAPH_NEIGHBOR_COUNT") = kGraphNeighborCount;
  bind_class<BaselineFit>(module, "BaselineFit")
      .def_readonly("output_layer", &BaselineFit::output_layer)
      .def_readonly("alpha", &BaselineFit::alpha)
      .def_readonly("term_weight", &BaselineFit::term_weight);
  for (const auto& [name, fit] : {std::pair{"fit_daelm", &fit_baseline<fit_daelm>},
                                  std::pair{"fit_ss_elm", &fit_baseline<fit_ss_elm>}}) {
    module.def(name, fit, "layer"_a, "primary"_a, "auxiliary"_a, "term_weight"_a, "options"_a,
               "form"_a, "n_threads"_a);
  }
}

}  // namespace telm::bindings
