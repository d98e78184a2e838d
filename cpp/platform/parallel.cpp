#include "platform/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "platform/memory.hpp"
#include "platform/profiling.hpp"
#include "platform/resource_limits.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && defined(__linux__)
#include <dlfcn.h>
#include <pthread.h>
#endif

namespace telm {
namespace {

thread_local bool is_in_parallel_loop = false;
std::atomic<bool> is_pool_unusable{false};

#if defined(_OPENMP) && defined(__linux__)
// Inspects the loaded library, since conda can install LLVM's runtime under the name of GNU's.
bool is_gnu_openmp_runtime() {
  Dl_info symbol_info{};
  if (dladdr(reinterpret_cast<void*>(&omp_get_max_threads), &symbol_info) == 0) return false;
  void* library = dlopen(symbol_info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr && dlsym(library, "__kmpc_fork_call") == nullptr;
}

// A forked child would deadlock on pool threads that it does not have. GNU's runtime can shut the
// pool down before each fork, and restarts it on the next loop. LLVM's can hang in that call, and
// scikit-learn disables its fork handler, so under it the child runs on one thread.
[[maybe_unused]] const int fork_handler =
    is_gnu_openmp_runtime()
        ? pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr)
        : pthread_atfork(nullptr, nullptr, [] { is_pool_unusable = true; });
#endif

// Each thread starts on its own range of tasks, so that consecutive loops give it the same data,
// which is still in its caches. Then it steals tasks from the other ranges.
struct alignas(kCacheLineBytes) TaskRange {
  std::atomic<Index> next;
  Index end;
};

int get_thread_index() {
#ifdef _OPENMP
  return omp_get_thread_num();
#else
  return 0;
#endif
}

}  // namespace

int get_default_thread_count() {
#ifdef _OPENMP
  static std::atomic<int> quota{0};  // dynamic initialization would take a lock
  if (quota == 0) quota = get_cpu_quota();
  return std::max(1, std::min({omp_get_max_threads(), omp_get_num_procs(), quota.load()}));
#else
  return 1;
#endif
}

// All threads or one: GNU OpenMP destroys and recreates pool threads whenever the team size
// changes.
int get_thread_count(double flop_count) {
  const ExecutionOptions& options = get_execution_options();
  if (is_in_parallel_loop || is_pool_unusable || flop_count < options.min_parallel_flops) return 1;
  return options.thread_count > 0 ? std::min(options.thread_count, kMaxThreadCount)
                                  : get_default_thread_count();
}

std::optional<ExecutionScope> limit_threads_if_small(double flop_count) {
  ExecutionOptions options = get_execution_options();
  if (flop_count >= kMinParallelJobFactor * options.min_parallel_flops) return {};
  options.thread_count = 1;
  return std::optional<ExecutionScope>(std::in_place, options);
}

void run_tasks(Index count, double flop_count, const std::function<void(Index)>& task) {
  const int thread_count = count > 1 ? get_thread_count(flop_count) : 1;
  if (thread_count == 1) {
    const bool should_poll = flop_count > kMinPolledLoopFlops;
    for (Index i = 0; i < count; ++i) {
      if (should_poll) ExecutionScope::poll_interrupt();
      task(i);
    }
    return;
  }

  const PhaseTimer timer(Phase::parallel);
  std::vector<TaskRange> ranges(std::min(Index{thread_count}, count));
  for (Index k = 0; k < std::ssize(ranges); ++k) {
    ranges[k].next = k * count / std::ssize(ranges);
    ranges[k].end = (k + 1) * count / std::ssize(ranges);
  }
  std::atomic<bool> has_failed{false};
  std::exception_ptr first_exception;
  const ExecutionOptions& options = get_execution_options();
#pragma omp parallel num_threads(thread_count)
  {
    is_in_parallel_loop = true;
    try {
      const ExecutionScope inherited_scope(options);
      for (std::size_t k = 0; k < ranges.size(); ++k) {
        auto& [next, end] = ranges[(get_thread_index() + k) % ranges.size()];
        for (Index i = next++; i < end && !has_failed; i = next++) {
          ExecutionScope::poll_interrupt();  // only the calling thread has an interrupt check
          task(i);
        }
      }
    } catch (...) {
      if (!has_failed.exchange(true)) first_exception = std::current_exception();
    }
    is_in_parallel_loop = false;
  }
  if (first_exception) std::rethrow_exception(first_exception);
}

}  // namespace telm
