//===- SmallCode.h - Mark code whose size matters more than its speed -*- C++
//-*-===//
//
// At -Os clang still inlines, unrolls and aligns loops. That pays in decoders
// and checksums, but makes the code around them much larger.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_RUNTIME_SMALLCODE_H
#define CRIMP_LIB_RUNTIME_SMALLCODE_H

#if defined(__clang__) && defined(__OPTIMIZE_SIZE__)
#define CRIMP_PRAGMA(text) _Pragma(#text)
#define CRIMP_BEGIN_SMALL_CODE                                                 \
  CRIMP_PRAGMA(                                                                \
      clang attribute push(__attribute__((minsize)), apply_to = function))
#define CRIMP_END_SMALL_CODE CRIMP_PRAGMA(clang attribute pop)
#else
#define CRIMP_BEGIN_SMALL_CODE
#define CRIMP_END_SMALL_CODE
#endif

#endif // CRIMP_LIB_RUNTIME_SMALLCODE_H
