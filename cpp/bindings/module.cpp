#include "bindings/convert.hpp"

PYBIND11_MODULE(TELM_MODULE, module) {
  using namespace telm::bindings;
  bind_platform(module);
  bind_kernels(module);
  bind_data(module);
  bind_hidden(module);
  bind_ridge(module);
  bind_model(module);
  bind_selection(module);
  bind_source(module);
  bind_adaptation(module);
  bind_active_learning(module);
  bind_baselines(module);
  bind_testing(module);
}
