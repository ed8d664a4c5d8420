//===- Tables.cpp - The tables of Runtime/Library.h, in LLVM IR -----------===//

#include "Steps.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Runtime/Library.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using crimp::LibraryDescription;

namespace {
class TableBuilder {
public:
  explicit TableBuilder(Module &module)
      : module(module), builder(module.getContext()),
        sizeType(module.getDataLayout().getIntPtrType(module.getContext())) {}

  GlobalVariable *addLibrary(const LibraryDescription &library) {
    SmallVector<Constant *> functions;
    for (const LibraryDescription::Function &function : library.functions)
      functions.push_back(describe(function));
    Constant *weights = getNull();
    if (!library.weights.empty()) {
      GlobalVariable *bytes = addGlobal(ConstantDataArray::get(
          module.getContext(), ArrayRef(library.weights)));
      bytes->setName(library.name + "_weights");
      bytes->setLinkage(GlobalValue::InternalLinkage);
      bytes->setAlignment(Align(CRIMP_ALIGNMENT));
      weights = bytes;
    }
    GlobalVariable *table = addGlobal(ConstantStruct::getAnon(
        {builder.getInt32(CRIMP_LIBRARY_ABI),
         builder.getInt32(functions.size()), addArray(functions), weights,
         getSize(library.weights.size())}));
    table->setName(library.name + "_library");
    table->setLinkage(GlobalValue::ExternalLinkage);
    return table;
  }

private:
  Constant *getNull() { return ConstantPointerNull::get(builder.getPtrTy()); }
  Constant *getSize(uint64_t size) { return ConstantInt::get(sizeType, size); }

  GlobalVariable *addGlobal(Constant *value) {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, value);
  }
  Constant *addString(StringRef text) {
    return addGlobal(ConstantDataArray::getString(module.getContext(), text));
  }
  Constant *addArray(ArrayRef<Constant *> elements) {
    if (elements.empty())
      return getNull();
    return addGlobal(ConstantArray::get(
        ArrayType::get(elements.front()->getType(), elements.size()),
        elements));
  }

  Constant *addPorts(ArrayRef<LibraryDescription::Port> ports) {
    SmallVector<Constant *> records;
    for (const LibraryDescription::Port &port : ports) {
      SmallVector<Constant *> shape;
      for (int64_t size : port.type.getShape())
        shape.push_back(getSize(size));
      crimp::TypeCode element =
          *crimp::TypeCode::get(port.type.getElementType());
      records.push_back(ConstantStruct::getAnon(
          {addString(port.name), addArray(shape),
           getSize(*crimp::getByteSize(port.type)),
           builder.getInt32(shape.size()), builder.getInt8(element.code),
           builder.getInt8(element.bits)}));
    }
    return addArray(records);
  }

  /// The lowered function takes each tensor as an argument of its own.
  Function *addEntry(const LibraryDescription::Function &function) {
    PointerType *pointer = builder.getPtrTy();
    Function *entry = Function::Create(
        FunctionType::get(builder.getVoidTy(),
                          {pointer, pointer, pointer, pointer}, false),
        GlobalValue::InternalLinkage, "entry." + function.name, module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
    SmallVector<Value *> arguments = {entry->getArg(0), entry->getArg(1)};
    for (auto [array, count] :
         {std::pair(entry->getArg(2), function.inputs.size()),
          std::pair(entry->getArg(3), function.outputs.size())})
      for (size_t i = 0; i < count; ++i)
        arguments.push_back(builder.CreateLoad(
            pointer, builder.CreateConstGEP1_32(pointer, array, i)));
    builder.CreateCall(module.getFunction(function.symbol), arguments);
    builder.CreateRetVoid();
    return entry;
  }

  Constant *describe(const LibraryDescription::Function &function) {
    return ConstantStruct::getAnon(
        {addString(function.name), addEntry(function),
         addPorts(function.inputs), addPorts(function.outputs),
         getSize(function.arenaBytes), builder.getInt32(function.inputs.size()),
         builder.getInt32(function.outputs.size()),
         builder.getInt32(function.constantCount),
         builder.getInt32(function.fingerprint)});
  }

  Module &module;
  IRBuilder<> builder;
  IntegerType *sizeType;
};
} // namespace

GlobalVariable *crimp::addLibraryTables(Module &module,
                                        const LibraryDescription &library) {
  for (GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && !value.hasLocalLinkage())
      value.setLinkage(GlobalValue::InternalLinkage);
  return TableBuilder(module).addLibrary(library);
}
