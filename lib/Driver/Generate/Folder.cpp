//===- Folder.cpp - The files of generated C ------------------------------===//

#include "Generate/Folder.h"

#include "Generate/Packages.h"
#include "Model/Model.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Format/CArray/CArray.h"
#include "mlir/Target/Cpp/CppEmitter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace crimp;

namespace fs = llvm::sys::fs;

namespace {
struct KernelFile {
  StringRef name;
  StringRef text;
};
} // namespace

static constexpr KernelFile kKernelFiles[] = {
#include "KernelFiles.inc"
};

/// Room for the start of a comment, and in XML for a declaration.
constexpr size_t kBeforeMark = 48;
constexpr StringLiteral kListsFile = "CMakeLists.txt";

/// {0} is the mark, and {1} the models.
constexpr const char *kLists = R"(# {0}
# After add_subdirectory, link the library that is named after the model.

cmake_minimum_required(VERSION 3.13)
project(CrimpModels C)

file(GLOB kernels CONFIGURE_DEPENDS crimp_*.c)
foreach(model {1})
  # CMake keeps these names for itself, and the last are the compiler's libraries.
  set(taken all clean help install package test debug general optimized
    edit_cache rebuild_cache package_source preinstall ALL_BUILD ZERO_CHECK
    INSTALL PACKAGE RUN_TESTS INTERFACE PRIVATE PUBLIC c m gcc)
  set(library ${{model})
  if(library IN_LIST taken)
    string(APPEND library _model)
  endif()
  add_library(${{library} STATIC ${{model}.c ${{kernels})
  target_include_directories(${{library} PUBLIC ${{CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(${{library} PRIVATE c_std_99)
endforeach()
)";

std::string crimp::joinPath(StringRef folder, const Twine &file) {
  SmallString<128> path(folder);
  llvm::sys::path::append(path, file);
  return std::string(path);
}

static bool isOurs(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file && (*file)
                     ->getBuffer()
                     .take_front(kGeneratedMark.size() + kBeforeMark)
                     .contains(kGeneratedMark);
}

std::vector<std::string> crimp::listGeneratedModels(StringRef folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    StringRef name = llvm::sys::path::filename(entry->path());
    if (name.consume_back(".h") && findNameFault(name).empty() &&
        isOurs(entry->path()) && fs::exists(joinPath(folder, name + ".c")))
      names.push_back(name.str());
  }
  llvm::sort(names);
  return names;
}

std::vector<std::string> crimp::listKernelSources(StringRef folder) {
  std::vector<std::string> paths;
  for (const KernelFile &file : kKernelFiles)
    if (file.name.ends_with(".c") && fs::exists(joinPath(folder, file.name)))
      paths.push_back(joinPath(folder, file.name));
  return paths;
}

std::string crimp::getDefaultName(StringRef path) {
  StringRef stem = llvm::sys::path::stem(path);
  stem.consume_back(".compressed");
  std::string name =
      path == "-"
          ? "model"
          : StringRef(makeCIdentifier(stem)).take_front(90).rtrim('_').str();
  return findNameFault(name).empty() ? name : "model_" + name;
}

/// Adds the file called `name`, and the headers that it includes.
static void addKernelFile(Texts &texts, StringRef name) {
  const KernelFile *file = llvm::find_if(
      kKernelFiles, [&](const KernelFile &file) { return file.name == name; });
  if (!texts
           .try_emplace(name.str(),
                        ("/* " + kGeneratedMark + " */\n" + file->text).str())
           .second)
    return;
  for (StringRef line : llvm::split(file->text, '\n'))
    if (line.consume_front("#include \""))
      addKernelFile(texts, line.rtrim().drop_back());
}

std::string crimp::getSourceFolder(const GenerateOptions &options) {
  return options.package.empty() ? options.folder
                                 : joinPath(options.folder, kPackageSources);
}

static Location locate(MLIRContext *context, StringRef folder,
                       const Twine &file) {
  return FileLineColLoc::get(context, joinPath(folder, file), 0, 0);
}

static bool isTheUsers(StringRef folder, StringRef file) {
  return fs::exists(joinPath(folder, file)) && !isOurs(joinPath(folder, file));
}

static FailureOr<Texts> makeSources(StringRef folder, StringRef name,
                                    ModuleOp module,
                                    const layer::KernelSet &kernels) {
  Texts texts;
  for (StringRef extension : {".h", ".c"}) {
    const std::string file = (name + extension).str();
    llvm::raw_string_ostream os(texts[file]);
    if (failed(emitc::translateToCpp(module, os,
                                     /*declareVariablesAtTop=*/false, file)))
      return failure();
    texts[file] = StringRef(texts[file]).trim().str() + "\n";
  }
  addKernelFile(texts, "crimp_kernels.h");
  for (StringRef file : kernels.getFiles())
    addKernelFile(texts, ("crimp_" + file + ".c").str());
  // Those of the folder's other models must go on fitting the shared headers.
  for (const std::string &path : listKernelSources(folder))
    if (isOurs(path))
      addKernelFile(texts, llvm::sys::path::filename(path));
  return texts;
}

/// Moves `sources` to their folder, and adds the package's own files.
static Texts makePackage(const GenerateOptions &options, StringRef name,
                         ArrayRef<std::string> models, const Texts &sources) {
  Texts texts;
  std::set<std::string> names;
  for (const auto &[file, text] : sources) {
    texts[kPackageSources.str() + "/" + file] = text;
    names.insert(file);
  }
  for (const std::string &model : models)
    names.insert({model + ".c", model + ".h"});
  // CMSIS wants from 3 to 32 characters in a group's name.
  std::string title = getDefaultName(llvm::sys::path::filename(
                                         getCanonicalPath(options.folder)))
                          .substr(0, 32);
  findPackage(options.package)
      ->describe({title.size() < 3 ? title + "_models" : title,
                  name.str(),
                  !options.weights.empty(),
                  {names.begin(), names.end()}},
                 texts);
  return texts;
}

FailureOr<std::vector<std::string>>
crimp::addFolder(OutputFiles &files, const GenerateOptions &options,
                 StringRef name, ModuleOp module,
                 const layer::KernelSet &kernels) {
  MLIRContext *context = module.getContext();
  StringRef folder = options.folder;
  const std::string sourceFolder = getSourceFolder(options);
  FailureOr<Texts> texts = makeSources(sourceFolder, name, module, kernels);
  if (failed(texts))
    return failure();
  std::vector<std::string> models = listGeneratedModels(sourceFolder);
  for (StringRef other : models)
    if (other != name && other.equals_insensitive(name))
      return emitError(locate(context, sourceFolder, other + ".h"))
             << "its macros would clash with those of '" << name
             << "'; choose another --name or folder";
  if (!llvm::is_contained(models, name))
    models.insert(llvm::lower_bound(models, name), name.str());
  if (!options.package.empty())
    texts = makePackage(options, name, models, *texts);
  else if (isTheUsers(folder, kListsFile))
    emitWarning(locate(context, folder, kListsFile))
        << "crimp did not write this, so it stays; add " << name
        << ".c and crimp_*.c to it";
  else
    (*texts)[kListsFile.str()] =
        llvm::formatv(kLists, kGeneratedMark, llvm::join(models, " "));

  for (const auto &[file, text] : *texts) {
    const std::string path = joinPath(folder, file);
    if (isTheUsers(folder, file))
      return emitError(locate(context, folder, file),
                       "crimp did not write this, and will not replace it; "
                       "move it, or choose another --name or folder");
    files.addFolder(llvm::sys::path::parent_path(path));
    if (failed(emitIfError(
            *context,
            files.add(path, [&text = text](raw_ostream &os) { os << text; }))))
      return failure();
  }
  return std::vector<std::string>(llvm::make_first_range(*texts).begin(),
                                  llvm::make_first_range(*texts).end());
}
