//===- Packages.cpp - A folder in a build system's own layout -------------===//

#include "Generate/Packages.h"

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;

using Contents = Package::Contents;

/// In every text, {0} is the mark, {1} the package and {2} the model. {3} and
/// {4} are those two in capitals, and {5} is what the text says it is.
static std::string fill(const char *text, const Contents &contents,
                        StringRef more = "") {
  return llvm::formatv(/*Validate=*/false, text, kGeneratedMark, contents.name,
                       contents.model, StringRef(contents.name).upper(),
                       StringRef(contents.model).upper(), more);
}

/// C and C++ alike. {5} binds the weights.
constexpr const char *kExample = R"(/* {0} Copy it before you edit it. */

#include <{2}.h>
#include <stdio.h>

static char arena[{4}_ARENA_BYTES] __attribute__((aligned(16)));
static char state[{4}_STATE_BYTES + 1] __attribute__((aligned(16)));

static void start_model(void) {{
{5}  {2}_reset(state);
}

static int run_model(void) {{
#if {4}_INPUT_COUNT > 0
  /* Your data goes here. A run may overwrite it. */
  for (int i = 0; i < {4}_INPUT0_ELEMENTS; ++i)
    {2}_input0(arena)[i] = {4}_INPUT0_ZERO_POINT;
#endif
  return {2}_run(arena, state);
}

static long get_first_output(void) {{ return (long){2}_output0(arena)[0]; }
)";

constexpr const char *kBinding =
    R"(  /* Define this as the address at which the board maps the weights file. */
  {2}_bind(state, (const void *)({4}_WEIGHTS_ADDRESS), {4}_WEIGHTS_BYTES);
)";

static std::string makeExample(const Contents &contents) {
  return fill(kExample, contents,
              contents.bindsWeights ? fill(kBinding, contents) : "");
}

/// `entry` declares the function that the system calls.
static std::string makeProgram(const Contents &contents, StringRef entry) {
  return makeExample(contents) + "\n" + entry.str() + R"((void) {
  start_model();
  const int status = run_model();
  printf("Status %d, first output %ld\n", status, get_first_output());
)" + (entry.starts_with("int") ? "  return status;\n}\n" : "}\n");
}

static void describeArduino(const Contents &contents, Texts &texts) {
  texts["library.properties"] = fill(R"(# {0}
name={1}
version=1.0.0
author=crimp
maintainer=crimp
sentence=Machine-learning models as plain C.
paragraph=They need a 32-bit processor, and no interpreter.
category=Data Processing
url=http://example.com/
architectures=*
)",
                                     contents);
  texts[fill("examples/run_{2}/run_{2}.ino", contents)] =
      makeExample(contents) + R"(
void setup() {
  Serial.begin(115200);
  start_model();
}

void loop() {
  Serial.print("Status ");
  Serial.print(run_model());
  Serial.print(", first output ");
  Serial.println(get_first_output());
  delay(1000);
}
)";
}

static void describeZephyr(const Contents &contents, Texts &texts) {
  texts["zephyr/module.yml"] = fill(R"(# {0}
name: {1}
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
samples:
  - samples
)",
                                    contents);
  texts["zephyr/Kconfig"] = fill(R"(# {0}
config CRIMP_{3}
	bool "The models of {1}"
	help
	  Machine-learning models as plain C.
)",
                                 contents);
  texts["zephyr/CMakeLists.txt"] = fill(R"(# {0}
if(CONFIG_CRIMP_{3})
  file(GLOB sources CONFIGURE_DEPENDS ${{CMAKE_CURRENT_LIST_DIR}/../src/*.c)
  zephyr_library()
  zephyr_library_sources(${{sources})
  zephyr_include_directories(${{CMAKE_CURRENT_LIST_DIR}/../src)
endif()
)",
                                        contents);
  const std::string sample = "samples/" + contents.model;
  texts[sample + "/CMakeLists.txt"] = fill(R"(# {0}
cmake_minimum_required(VERSION 3.20)
list(APPEND EXTRA_ZEPHYR_MODULES ${{CMAKE_CURRENT_LIST_DIR}/../..)
find_package(Zephyr REQUIRED HINTS $ENV{{ZEPHYR_BASE})
project(run_{2})
target_sources(app PRIVATE src/main.c)
)",
                                           contents);
  texts[sample + "/prj.conf"] = fill(
      "# {0}\nCONFIG_CRIMP_{3}=y\nCONFIG_MAIN_STACK_SIZE=4096\n", contents);
  texts[sample + "/src/main.c"] = makeProgram(contents, "int main");
}

static void describeEspIdf(const Contents &contents, Texts &texts) {
  texts["CMakeLists.txt"] =
      fill("# {0}\nidf_component_register(SRC_DIRS src INCLUDE_DIRS src)\n",
           contents);
  texts["idf_component.yml"] = fill(R"(# {0}
version: "1.0.0"
description: Machine-learning models as plain C
dependencies:
  idf: ">=4.4"
)",
                                    contents);
  const std::string example = "examples/" + contents.model;
  texts[example + "/CMakeLists.txt"] = fill(R"(# {0}
cmake_minimum_required(VERSION 3.16)
get_filename_component(models ${{CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
set(EXTRA_COMPONENT_DIRS ${{models})
include($ENV{{IDF_PATH}/tools/cmake/project.cmake)
project(run_{2})
)",
                                            contents);
  texts[example + "/main/CMakeLists.txt"] =
      fill("# {0}\nidf_component_register(SRCS main.c)\n", contents);
  texts[example + "/main/main.c"] = makeProgram(contents, "void app_main");
}

static void describeCmsisPack(const Contents &contents, Texts &texts) {
  const std::string example = "examples/run_" + contents.model + ".c";
  texts[example] = makeProgram(contents, "int main");
  std::string files;
  for (StringRef source : contents.sources)
    files +=
        llvm::formatv("        <file category=\"{0}\" name=\"src/{1}\"/>\n",
                      source.ends_with(".h") ? "header" : "sourceC", source);
  files += "        <file category=\"sourceC\" name=\"" + example +
           "\" attr=\"template\" select=\"Run the model\"/>\n";
  texts["Crimp." + contents.name + ".pdsc"] =
      fill(R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- {0} -->
<package schemaVersion="1.7.7" xmlns:xs="http://www.w3.org/2001/XMLSchema-instance" xs:noNamespaceSchemaLocation="PACK.xsd">
  <name>{1}</name>
  <vendor>Crimp</vendor>
  <description>Machine-learning models as plain C</description>
  <url/>
  <releases>
    <release version="1.0.0">Generated</release>
  </releases>
  <components>
    <component Cclass="Machine Learning" Cgroup="{1}" Cversion="1.0.0">
      <description>The models and their kernels</description>
      <files>
{5}      </files>
    </component>
  </components>
</package>
)",
           contents, files);
}

constexpr Package kPackages[] = {{"arduino", describeArduino},
                                 {"zephyr", describeZephyr},
                                 {"esp-idf", describeEspIdf},
                                 {"cmsis-pack", describeCmsisPack}};

ArrayRef<Package> crimp::listPackages() { return kPackages; }

const Package *crimp::findPackage(StringRef name) {
  const Package *found = llvm::find_if(
      kPackages, [&](const Package &own) { return own.name == name; });
  return found == std::end(kPackages) ? nullptr : found;
}
