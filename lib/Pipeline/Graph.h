//===- Graph.h - Connections, checked against the stages --------*- C++ -*-===//

#ifndef CRIMP_LIB_PIPELINE_GRAPH_H
#define CRIMP_LIB_PIPELINE_GRAPH_H

#include "crimp/Pipeline/Config.h"
#include "llvm/ADT/SetVector.h"

namespace crimp::pipeline {

struct PortIndex {
  size_t stage = 0;
  size_t port = 0;
};

struct Graph {
  enum class Source : uint8_t { Parameter, PipelineInput, Stage };
  struct Stage {
    CrimpStage code;
    Connections::Stage config;
    /// For each input.
    std::vector<Source> sources;
    /// For each output.
    std::vector<std::vector<PortIndex>> consumers;
    llvm::SmallSetVector<size_t, 2> predecessors;
    llvm::SmallSetVector<size_t, 2> successors;

    llvm::ArrayRef<CrimpPort> getInputs() const {
      return {code.inputs, code.inputCount};
    }
    llvm::ArrayRef<CrimpPort> getOutputs() const {
      return {code.outputs, code.outputCount};
    }
  };
  struct Input {
    std::string name;
    PortIndex target;
  };

  /// Finds every fault that can be found before anything runs.
  static llvm::Expected<Graph> link(const Connections &connections,
                                    llvm::ArrayRef<CrimpStage> stages);

  const CrimpPort &getInput(PortIndex index) const {
    return stages[index.stage].getInputs()[index.port];
  }
  const CrimpPort &getOutput(PortIndex index) const {
    return stages[index.stage].getOutputs()[index.port];
  }
  llvm::Expected<PortIndex> findInput(llvm::StringRef name) const;
  llvm::Expected<size_t> findGroup(llvm::StringRef name) const;
  llvm::Expected<PortIndex> findParameter(llvm::StringRef group,
                                          llvm::StringRef name) const;

  std::vector<Stage> stages;
  std::vector<Input> inputs;
  std::vector<PortIndex> outputs;
  std::vector<Connections::Group> groups;
};

} // namespace crimp::pipeline

#endif // CRIMP_LIB_PIPELINE_GRAPH_H
