//===- Positions.h - Locations that only the parser made up -----*- C++ -*-===//
//
// An op without a location gets its position in the text. Diagnostics need
// that, but an output that held it would depend on the input's path.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_FORMAT_TOSA_POSITIONS_H
#define CRIMP_LIB_FORMAT_TOSA_POSITIONS_H

namespace crimp {

/// The type of the `OpaqueLoc` that marks such a position.
struct ParsedPosition {};

} // namespace crimp

#endif // CRIMP_LIB_FORMAT_TOSA_POSITIONS_H
