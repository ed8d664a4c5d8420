//===- CodeGenerator.cpp - From the LLVM dialect to machine code ----------===//

#include "Steps.h"
#include "crimp/Runtime/Library.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;
using namespace crimp;

static void initializeTargets() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
}

static Error checkProcessor(const Target &target, const Triple &triple,
                            const CodeOptions &options) {
  std::unique_ptr<MCSubtargetInfo> info(
      target.createMCSubtargetInfo(triple, "", ""));
  if (!options.cpu.empty() && !(info && info->isCPUStringValid(options.cpu)))
    return createStringError("'" + options.cpu +
                             "' is no processor of the triple " + triple.str());
  SubtargetFeatures features(options.features);
  for (StringRef feature : features.getFeatures())
    if (!info || !SubtargetFeatures::hasFlag(feature) ||
        none_of(info->getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &known) {
                  return feature.drop_front() == known.Key;
                }))
      return createStringError("'" + feature +
                               "' is not + or - and a feature of the triple " +
                               triple.str());
  return Error::success();
}

Expected<CodeGenerator> CodeGenerator::create(const CodeOptions &requested) {
  initializeTargets();
  CodeGenerator generator;
  CodeOptions &options = generator.options = requested;
  Triple triple(Triple::normalize(
      options.triple.empty() ? sys::getProcessTriple() : options.triple));
  std::string message;
  const Target *target = TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return createStringError("the triple '" + options.triple + "' is unknown");
  if (!triple.isLittleEndian())
    return createStringError("the triple " + triple.str() +
                             " is big-endian, but weights are little-endian");
  if (triple.isGPU() || triple.isBPF() || triple.isDXIL())
    return createStringError("the triple " + triple.str() +
                             " cannot run crimp's runtime");
  if (options.shared && !triple.isOSBinFormatELF())
    return createStringError("shared libraries are linked only for ELF; for " +
                             triple.str() +
                             ", write an object file and link that");
  SubtargetFeatures features;
  if (options.cpu == "native") {
    options.cpu = sys::getHostCPUName();
    // A virtual machine may hide some of what a processor of that name has.
    for (const auto &[name, isPresent] : sys::getHostCPUFeatures())
      features.AddFeature(name, isPresent);
  }
  if (Error error = checkProcessor(*target, triple, options))
    return error;
  features.addFeaturesVector(SubtargetFeatures(options.features).getFeatures());

  TargetOptions flags;
  // Results must not depend on what the optimizer finds room to fuse.
  flags.AllowFPOpFusion = FPOpFusion::Strict;
  flags.FunctionSections = flags.DataSections = true;
  flags.MCOptions.ABIName = options.abi;
  bool isBareMetal = triple.getOS() == Triple::UnknownOS;
  generator.machine.reset(target->createTargetMachine(
      triple, options.cpu, features.getString(), flags,
      options.shared || !isBareMetal ? Reloc::PIC_ : Reloc::Static));
  if (!generator.machine)
    return createStringError("there is no code generator for " + triple.str());
  return generator;
}

unsigned CodeGenerator::getPointerBits() const {
  return machine->getPointerSizeInBits(0);
}

TileAndFusePassOptions CodeGenerator::getVectors() const {
  const Triple &triple = machine->getTargetTriple();
  auto has = [&](StringRef feature) {
    return machine->getMCSubtargetInfo()->checkFeatures(feature);
  };
  if (triple.isX86() && has("+avx512bw,+avx512vl"))
    return {512, has("+avx512vnni") ? DotProduct::Vnni : DotProduct::X86};
  if (triple.isX86() && has("+avx2"))
    return {256, has("+avxvnni") ? DotProduct::Vnni : DotProduct::X86};
  if (triple.isX86() && has("+sse2"))
    return {128, DotProduct::X86};
  if (triple.isAArch64() && has("+neon"))
    return {128, has("+dotprod") ? DotProduct::AArch64 : DotProduct::None};
  bool hasVectors =
      ((triple.isARM() || triple.isThumb()) && (has("+neon") || has("+mve"))) ||
      (triple.isRISCV() && has("+v")) || (triple.isWasm() && has("+simd128"));
  return {hasVectors ? 128U : 0U, DotProduct::None};
}

static void optimize(Module &module, TargetMachine &machine, bool forSize) {
  for (Function &function : module) {
    // Without this, an Arm link pulls in the unwinder.
    function.setDoesNotThrow();
    if (forSize && !function.isDeclaration())
      function.addFnAttr(Attribute::OptimizeForSize);
  }

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.MergeFunctions = tuning.LoopVectorization = tuning.SLPVectorization =
      true;
  tuning.LoopUnrolling = !forSize;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder
      .buildPerModuleDefaultPipeline(forSize ? OptimizationLevel::Os
                                             : OptimizationLevel::O2)
      .run(module, modules);
}

static Expected<std::string> emitObject(Module &module,
                                        TargetMachine &machine) {
  SmallString<0> object;
  raw_svector_ostream os(object);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, os, nullptr,
                                  CodeGenFileType::ObjectFile))
    return createStringError("the triple " + machine.getTargetTriple().str() +
                             " has no object files");
  passes.run(module);
  return std::string(object);
}

mlir::FailureOr<std::string>
CodeGenerator::emit(mlir::ModuleOp lowered,
                    const LibraryDescription &library) const {
  mlir::MLIRContext &context = *lowered.getContext();
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
  // This also drops the attributes of the tool that made the model.
  lowered->setDiscardableAttrs(mlir::NamedAttribute(
      "llvm.data_layout",
      mlir::StringAttr::get(
          &context, machine->createDataLayout().getStringRepresentation())));

  LLVMContext llvmContext;
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(lowered, llvmContext, library.name);
  if (!module)
    return failure();
  module->setTargetTriple(machine->getTargetTriple());
  GlobalVariable *table = addLibraryTables(*module, library);
  if (options.shared && table->getName() != CRIMP_LIBRARY_SYMBOL)
    GlobalAlias::create(CRIMP_LIBRARY_SYMBOL, table);
  optimize(*module, *machine, options.optimizeForSize);

  Expected<std::string> code = emitObject(*module, *machine);
  if (code && options.shared)
    code = linkSharedLibrary(*code, machine->getTargetTriple());
  if (!code)
    return mlir::emitError(lowered.getLoc(), toString(code.takeError()));
  return std::move(*code);
}
