//===- CodecsFlag.h - What --codecs takes, in every tool --------*- C++ -*-===//

#ifndef CRIMP_TOOL_INTERNAL_CODECSFLAG_H
#define CRIMP_TOOL_INTERNAL_CODECSFLAG_H

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "llvm/ADT/StringExtras.h"

namespace crimp {

inline std::string joinCodecNames(llvm::StringRef separator) {
  return llvm::join(
      llvm::map_range(listRuntimeCodecs(), std::mem_fn(&ListedCodec::name)),
      separator);
}

inline std::string describeCodecsFlag() {
  return "Any of " + joinCodecNames(",") + "; or none";
}

inline llvm::Error checkCodecsFlag(llvm::ArrayRef<std::string> codecs) {
  for (const std::string &codec : codecs)
    if (codec != "none" && !symbolizeCodec(codec))
      return llvm::createStringError("unknown codec '" + codec +
                                     "'; expected " + joinCodecNames(", ") +
                                     " or none");
  return llvm::Error::success();
}

} // namespace crimp

#endif // CRIMP_TOOL_INTERNAL_CODECSFLAG_H
