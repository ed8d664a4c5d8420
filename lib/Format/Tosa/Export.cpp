//===- Export.cpp - From a module to a file of TOSA IR --------------------===//

#include "Positions.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Dialect/Crimp/IR/Internal/Locations.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace crimp;

/// `loc` without what only means something in this process.
static Location getStatedLocation(Location loc) {
  if (auto opaque = dyn_cast<OpaqueLoc>(loc))
    return opaque.getUnderlyingTypeID() == TypeID::get<ParsedPosition>()
               ? UnknownLoc::get(loc.getContext())
               : getStatedLocation(opaque.getFallbackLocation());
  if (auto named = dyn_cast<NameLoc>(loc))
    return NameLoc::get(named.getName(),
                        getStatedLocation(named.getChildLoc()));
  if (auto fused = dyn_cast<FusedLoc>(loc))
    return FusedLoc::get(
        llvm::map_to_vector(fused.getLocations(), getStatedLocation),
        fused.getMetadata(), loc.getContext());
  return loc;
}

namespace {
class VectorStream : public llvm::raw_ostream {
public:
  VectorStream() { SetBuffered(); }

  std::vector<uint8_t> take() {
    flush();
    return std::move(bytes);
  }

private:
  void write_impl(const char *data, size_t size) override {
    bytes.insert(bytes.end(), data, data + size);
  }
  uint64_t current_pos() const override { return bytes.size(); }

  std::vector<uint8_t> bytes;
};
} // namespace

FailureOr<Image> crimp::exportTosa(ModuleOp module, IREncoding encoding) {
  if (failed(mlir::verify(module)))
    return failure();
  OwningOpRef<ModuleOp> copy = module.clone();
  // These reasons are for reports.
  copy->walk([](ConstantOp constant) { constant.removeSkippedAttr(); });
  bool hasLocations = false;
  replaceLocations(*copy, [&](Location loc) {
    loc = getStatedLocation(loc);
    hasLocations |= !isa<UnknownLoc>(loc);
    return loc;
  });

  VectorStream os;
  if (encoding == IREncoding::Bytecode) {
    (void)writeBytecodeToFile(*copy, os); // Fails only for old versions.
  } else {
    copy->print(
        os, OpPrintingFlags().enableDebugInfo(hasLocations).assumeVerified());
  }
  Image image;
  image.appendOwned(os.take());
  return image;
}
