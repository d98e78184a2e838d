// Running the core without the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <thread>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"

namespace telm::bindings {

// The options of every call, which only tests and benchmarks change. The GIL guards them.
inline ExecutionOptions module_options;

// require_memory for code that holds the GIL, outside `run`.
inline void require_module_memory(double bytes, std::string_view purpose, std::string_view hint) {
  if (bytes <= kMemoryCheckThresholdBytes) return;
  const ExecutionScope scope(module_options);
  require_memory(bytes, purpose, hint);
}

// During finalization, Python before 3.14 unwinds a daemon thread that requests the GIL, which
// aborts the process in a destructor or an OpenMP region. Such a thread is blocked instead.
inline void acquire_gil(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// Runs `job` on n_threads (0: the default). It reacquires the GIL periodically, to handle signals
// and to call `on_poll`.
template <class Job>
auto run(int n_threads, const Job& job, const std::function<void()>& on_poll = {}) {
  ExecutionOptions options = module_options;
  options.thread_count = n_threads;
  using GilGuard = std::unique_ptr<PyThreadState, void (*)(PyThreadState*)>;
  const GilGuard released(PyEval_SaveThread(), acquire_gil);
  const ExecutionScope scope(options, [&] {
    acquire_gil(released.get());
    const GilGuard acquired(released.get(), [](PyThreadState* /*state*/) { PyEval_SaveThread(); });
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    if (on_poll) on_poll();
  });
  return job();
}

// Runs job(&counter), and passes the number of rows read so far to `callback` unless that is None.
template <class Job>
auto run_with_progress(int n_threads, const pybind11::object& callback, const Job& job) {
  std::atomic<Index> counter{0};
  return run(
      n_threads, [&] { return job(&counter); },
      [&] {
        if (!callback.is_none()) callback(counter.load());
      });
}

}  // namespace telm::bindings
