// Uses names that the first release had. Add to it, but change nothing.

#include "EveryHeader.h"

int main(int, char **argv) {
  mlir::MLIRContext context;
  mlir::FailureOr<crimp::ModelSummary> model = crimp::inspect(context, argv[1]);
  if (mlir::failed(model))
    return 1;
  const crimp::Format *format = crimp::Format::fromExtension(argv[1]);
  if (format->kind != crimp::Format::TFLite)
    return 1;
  llvm::outs() << format->name << ": " << model->fileBytes << " bytes, for TFLM: "
               << crimp::tfl::isTflm(crimp::TargetAttr::getPreset(&context, "tflm"))
               << "\n";

  mlir::PassManager passes(&context);
  crimp::buildTFLiteDecompression(passes);

  crimp::SpecEntry entry;
  entry.tensor = 1;
  entry.method = crimp::SpecEntry::Method::Pruning;
  crimp::printSpec(llvm::outs(), entry);
}
