//===- Progress.h - Word from a long run ------------------------*- C++ -*-===//

#ifndef CRIMP_HOST_PROGRESS_H
#define CRIMP_HOST_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <functional>

namespace crimp {

/// Hears what is being done and how far it is, from one thread at a time.
class Progress {
public:
  using Listener = std::function<void(llvm::StringRef activity, uint64_t done,
                                      uint64_t total)>;

  Progress(Listener listener = nullptr) : listener(std::move(listener)) {}

  void operator()(llvm::StringRef activity, uint64_t done,
                  uint64_t total) const {
    if (listener)
      listener(activity, done, total);
  }

private:
  Listener listener;
};

} // namespace crimp

#endif // CRIMP_HOST_PROGRESS_H
