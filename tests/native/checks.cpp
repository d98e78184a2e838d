// Checks of the core that need no Python: for sanitizers and for other architectures.
#include <limits>

#include "support.hpp"

int main(int argc, char** /*argv*/) try {
  using namespace telm::checks;
  // An odd thread count, and the paths for large inputs even where they are slower.
  const telm::ExecutionScope scope(
      {.thread_count = 3,
       .min_parallel_flops = 0,
       .min_mixed_saving_flops = -std::numeric_limits<double>::infinity()});
  check_platform();
  check_kernels();
  if (argc == 1) {  // any argument, such as --kernels-only, skips these
    check_layers();
    check_ridge();
    check_source();
    check_objective();
    check_adaptation();
  }
  std::printf("%d passed, %d failed\n", pass_count, failure_count);
  return failure_count == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("FAILED %s: %s\n", telm::checks::current_case.c_str(), error.what());
  return 1;
}
