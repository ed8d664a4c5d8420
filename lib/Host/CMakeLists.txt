add_crimp_library(CrimpHost NO_MLIR
  Input.cpp
  Json.cpp
  LoadedLibrary.cpp
  ModelRunner.cpp
  Npy.cpp
  Npz.cpp
  Pasted.cpp
  Signals.cpp
  Subprocess.cpp
  Zip.cpp
  LINK CrimpRuntime LLVMSupport ZLIB::ZLIB ${CMAKE_DL_LIBS}
)
crimp_embed(CrimpHost run_model.py)
