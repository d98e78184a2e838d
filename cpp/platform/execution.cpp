#include "platform/execution.hpp"

#include <utility>

#include "platform/defaults.hpp"

namespace telm {
namespace {

const ExecutionOptions kDefaultExecutionOptions;
thread_local ExecutionScope* current_scope = nullptr;

}  // namespace

const ExecutionOptions& get_execution_options() {
  return current_scope != nullptr ? current_scope->options_ : kDefaultExecutionOptions;
}

// NOLINTNEXTLINE(modernize-pass-by-value): a move would copy as much, since system_root is short
ExecutionScope::ExecutionScope(const ExecutionOptions& options,
                               std::function<void()> check_interrupt)
    : options_(options),
      check_interrupt_(std::move(check_interrupt)),
      enclosing_scope_(std::exchange(current_scope, this)) {
  if (check_interrupt_) last_poll_time_ = std::chrono::steady_clock::now();
}

ExecutionScope::~ExecutionScope() { current_scope = enclosing_scope_; }

void ExecutionScope::poll_interrupt() {
  ExecutionScope* scope = current_scope;
  while (scope != nullptr && !scope->check_interrupt_) scope = scope->enclosing_scope_;
  if (scope == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - scope->last_poll_time_ < kInterruptPollInterval) return;
  scope->last_poll_time_ = now;
  scope->check_interrupt_();
}

}  // namespace telm
