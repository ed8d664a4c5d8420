//===- Signals.cpp - Guards around LLVM's signal handlers -----------------===//

#include "crimp/Host/Signals.h"

#include "llvm/ADT/STLExtras.h"

#include <atomic>

using namespace crimp;

constexpr int kInterrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

KeepIgnoredSignals::KeepIgnoredSignals() {
  for (int number = 1; number < NSIG; ++number)
    if (struct sigaction action; sigaction(number, nullptr, &action) == 0 &&
                                 action.sa_handler == SIG_IGN)
      ignored.push_back(number);
}

KeepIgnoredSignals::~KeepIgnoredSignals() {
  for (int number : ignored)
    std::signal(number, SIG_IGN);
}

/// A bit for each signal that has come.
static std::atomic<uint32_t> deferred;

DeferInterrupts::DeferInterrupts() {
  struct sigaction note = {};
  note.sa_handler = [](int number) { deferred |= 1U << number; };
  note.sa_flags = SA_RESTART;
  for (int number : kInterrupts)
    sigaction(number, &note, &previous.emplace_back());
}

DeferInterrupts::~DeferInterrupts() {
  for (auto [number, action] : llvm::zip_equal(kInterrupts, previous))
    sigaction(number, &action, nullptr);
  uint32_t arrived = deferred.exchange(0);
  for (int number : kInterrupts)
    if (arrived & (1U << number))
      std::raise(number);
}
