//===- Tables.h - Embedding tables in a program -----------------*- C++ -*-===//

#ifndef CRIMP_LIB_NARROW_TABLES_H
#define CRIMP_LIB_NARROW_TABLES_H

#include "crimp/Dialect/ExecuTorch/Internal/MethodEditor.h"
#include "crimp/Narrow/Internal/Narrower.h"

namespace crimp::et {

/// Nothing unless `constant` is an fp32 table whose rows are only looked up.
std::optional<WideWeight> asWideTable(ConstantOp constant,
                                      const MethodEditor &editor,
                                      const BufferTable &buffers);

/// Its readers then look rows up first, and widen only those.
void narrowTable(ConstantOp table, const Narrowed &form, MethodEditor &editor,
                 BufferTable &buffers, int64_t scratchStart);

} // namespace crimp::et

#endif // CRIMP_LIB_NARROW_TABLES_H
