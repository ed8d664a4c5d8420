# ruff: noqa: F821 (lit defines `config`)

import os
import platform
from pathlib import Path

import lit.formats

tests = Path(__file__).parent

config.name = "crimp"
config.test_format = lit.formats.ShTest()
config.test_source_root = str(tests)
config.suffixes = [".mlir", ".test"]
config.available_features.add(platform.machine())
config.excludes = ["Inputs", "oracle"]
config.substitutions.append(("%examples", str(tests.parent / "examples")))
config.substitutions.append(("%libraries", config.crimp_libraries_dir))
config.substitutions.append(("%install", f"cmake --install '{config.crimp_build_dir}'"))
config.substitutions.append(("%package", config.crimp_package_dir))
config.substitutions.append(("%cc", config.c_compiler))
config.substitutions.append(("%cxx", config.cxx_compiler))
# What a program needs to link this build's libraries.
sanitize = f"-fsanitize={config.sanitizers}" if config.sanitizers else ""
config.substitutions.append(("%{sanitize}", sanitize))

# LLVM's folder holds FileCheck, not and split-file.
config.environment["PATH"] = os.pathsep.join(
    [config.crimp_tools_dir, config.llvm_tools_dir, config.environment["PATH"]]
)
# LLVM's and MLIR's own libraries are not instrumented, and so would not undo the
# poisoning that their inline functions do in ours.
config.environment["ASAN_OPTIONS"] = (
    "allow_user_poisoning=0:detect_container_overflow=0:abort_on_error=1"
)
# With an ordinary exit status, a finding would pass for an expected error.
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1"
