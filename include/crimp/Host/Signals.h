//===- Signals.h - Guards around LLVM's signal handlers ---------*- C++ -*-===//

#ifndef CRIMP_HOST_SIGNALS_H
#define CRIMP_HOST_SIGNALS_H

#include "llvm/ADT/SmallVector.h"

#include <csignal>

namespace crimp {

/// LLVM's handlers remove temporary files even on a signal that the process
/// ignores, as it does SIGHUP under nohup. Put this around whatever installs
/// them, and such signals stay ignored.
class KeepIgnoredSignals {
public:
  KeepIgnoredSignals();
  KeepIgnoredSignals(const KeepIgnoredSignals &) = delete;
  ~KeepIgnoredSignals();

private:
  llvm::SmallVector<int> ignored;
};

/// Holds interrupts back while it lives. Blocking them would not do, since
/// another thread would take them. Only one may live at a time.
class DeferInterrupts {
public:
  DeferInterrupts();
  DeferInterrupts(const DeferInterrupts &) = delete;
  ~DeferInterrupts();

private:
  llvm::SmallVector<struct sigaction, 4> previous;
};

} // namespace crimp

#endif // CRIMP_HOST_SIGNALS_H
