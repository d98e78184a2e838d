// The options and the interrupt check of one call into the core. There is no process-wide setting.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

namespace telm {

using Index = std::ptrdiff_t;

// Tests change the thresholds to reach the paths for large inputs with small ones. Throughout the
// core, a flop is one float multiply-add.
struct ExecutionOptions {
  // At most 0 means get_default_thread_count().
  int thread_count = 0;
  // A loop that costs less runs on one thread.
  double min_parallel_flops = 1.5e6;
  // A ridge problem on which mixed precision would save less is solved in double.
  double min_mixed_saving_flops = 6e6;
  // The budget for the rows of the design that a fit keeps between passes.
  Index row_cache_bytes = Index{448} << 20;
  // False selects the kernels of a CPU that has no integer dot product instructions.
  bool allow_dot_products = true;
  // The directory that contains proc/ and sys/. Empty means the file system's root.
  std::string system_root{};  // NOLINT(readability-redundant-member-init): initializers may omit it
};

// The options of the calling thread's innermost scope, or the defaults outside any scope. A task of
// parallel_for sees the options of the thread that started the loop.
const ExecutionOptions& get_execution_options();

// Applies a copy of `options` to the calling thread for the lifetime of the scope.
class ExecutionScope {
 public:
  // check_interrupt cancels by throwing. If it is empty, that of the enclosing scope stays active.
  explicit ExecutionScope(const ExecutionOptions& options,
                          std::function<void()> check_interrupt = {});
  ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

  // Calls the calling thread's check_interrupt, if it has one, at most once per poll interval.
  static void poll_interrupt();

 private:
  friend const ExecutionOptions& get_execution_options();

  ExecutionOptions options_;
  std::function<void()> check_interrupt_;
  std::chrono::steady_clock::time_point last_poll_time_;
  ExecutionScope* enclosing_scope_;
};

}  // namespace telm
