//===- Config.h - TVM's three files, as plain data --------------*- C++ -*-===//
//
// A `place` names where in which file something was said, for errors.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_PIPELINE_CONFIG_H
#define CRIMP_PIPELINE_CONFIG_H

#include "crimp/Pipeline/Pipeline.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace crimp::pipeline {

struct DeviceName {
  int32_t type = CRIMP_DEVICE_CPU;
  int32_t id = 0;

  bool isHost() const { return type == CRIMP_DEVICE_CPU; }
  bool operator==(DeviceName other) const {
    return type == other.type && id == other.id;
  }
  std::string str() const {
    return std::to_string(type) + "," + std::to_string(id);
  }
};

/// The file `pipeline_config`.
struct Connections {
  struct StageInput {
    size_t stage = 0;
    std::string name;
    std::string place;
  };
  struct StageOutput {
    size_t index = 0;
    std::vector<StageInput> consumers;
    std::optional<size_t> pipelineOutput;
    std::string place;
  };
  struct Stage {
    DeviceName device;
    std::vector<unsigned> affinity;
    std::vector<StageOutput> outputs;
    std::string place;
  };
  struct Input {
    std::string name;
    StageInput target;
  };
  struct Group {
    std::string name;
    size_t stage = 0;
  };

  /// In the order of their indices, which are all in range.
  std::vector<Stage> stages;
  std::vector<Input> inputs;
  std::vector<Group> groups;
  std::string place;
};

/// An entry of the file `load_config`.
struct StageFiles {
  std::string library;
  /// Empty if they are linked in.
  std::string weights;
  std::optional<DeviceName> device;
  std::string place;
};

/// The file `config`.
struct ConfigPaths {
  std::string stageFiles = "load_config";
  std::string connections = "pipeline_config";
};

/// `path` itself, or the file `config` in it if it is a folder.
std::string findConfig(llvm::StringRef path);

llvm::Expected<Connections> parseConnections(llvm::StringRef text,
                                             llvm::StringRef file);
llvm::Expected<std::vector<StageFiles>> parseStageFiles(llvm::StringRef text,
                                                        llvm::StringRef file);
llvm::Expected<ConfigPaths> parseConfigPaths(llvm::StringRef text,
                                             llvm::StringRef file);

void print(llvm::raw_ostream &os, const Connections &connections);
void print(llvm::raw_ostream &os, llvm::ArrayRef<StageFiles> stages);
void print(llvm::raw_ostream &os, const ConfigPaths &paths);

} // namespace crimp::pipeline

#endif // CRIMP_PIPELINE_CONFIG_H
