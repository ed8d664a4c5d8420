# crimp_add_model(target model [GENERATE] [NAME name] [KEYWORD value]...
#                 [FLAGS flags...])
#
# Compresses the model at build time, links it into the target, and lets the
# target include "<name>.h". docs/integration.md lists the keywords.
#
# With GENERATE the model becomes plain C, and a target that does not exist yet
# is made, as a static library.
function(crimp_add_model target model)
  # Each stands for the flag of the same name: MAX_SIZE 64K is --max-size=64K.
  set(files CALIBRATION SPEC)
  set(values BATCH DEVICE MABI MATTR MAX_ARENA MAX_FLASH MAX_RAM MAX_SIZE
    MAX_SLOWDOWN MCPU MTRIPLE OPTIMIZE STRIP TARGET)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "GENERATE;LOSSY;SELF_TEST"
    "NAME;${files};${values}" "CODECS;DEPENDS;FIRMWARE_HAS;FLAGS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "crimp_add_model: unknown arguments: "
      "${ARG_UNPARSED_ARGUMENTS} (other flags go after FLAGS)")
  endif()
  list(REMOVE_ITEM ARG_KEYWORDS_MISSING_VALUES DEPENDS FLAGS)
  if(ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "crimp_add_model: no value for ${ARG_KEYWORDS_MISSING_VALUES}")
  endif()

  cmake_path(ABSOLUTE_PATH model NORMALIZE)
  set(inputs "${model}")
  foreach(file IN LISTS ARG_DEPENDS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND inputs "${file}")
  endforeach()
  foreach(keyword IN LISTS files)
    if(DEFINED ARG_${keyword})
      cmake_path(ABSOLUTE_PATH ARG_${keyword} NORMALIZE)
      list(APPEND inputs "${ARG_${keyword}}")
    endif()
  endforeach()
  _crimp_get_flags(flags ${files} ${values} CODECS FIRMWARE_HAS)

  if(ARG_GENERATE AND NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  _crimp_claim_name(name ${target} "${model}" "${ARG_NAME}")
  get_target_property(folder ${target} BINARY_DIR)
  string(APPEND folder "/${target}.crimp")
  if(ARG_GENERATE)
    # Models that shared a folder would write its kernels' headers at once.
    string(APPEND folder "/${name}")
  endif()
  set(header "${folder}/${name}.h")
  set(action Compressing)

  cmake_path(GET model EXTENSION LAST_ONLY extension)
  string(TOLOWER "${extension}" extension)
  if(ARG_GENERATE)
    if(NOT TARGET Crimp::Kernels)
      message(FATAL_ERROR
        "crimp_add_model: GENERATE needs C enabled before find_package(Crimp)")
    endif()
    _crimp_link(${target} Crimp::Kernels)
    set(action Generating)
    set(tool crimp)
    set(output "${folder}/${name}.c")
    set(arguments generate "${model}" --name=${name} -o "${folder}")
  elseif(extension MATCHES "^\\.mlir(bc)?$")
    _crimp_require_triple("${flags}" "${model}")
    _crimp_link(${target} Crimp::Runtime)
    set(tool crimp-compile)
    set(output "${folder}/${name}.o")
    set(arguments "${model}" "--header=${header}" -o "${output}")
  else()
    set(tool crimp)
    set(output "${folder}/${name}.cc")
    if(CMAKE_C_COMPILER_LOADED)
      set(output "${folder}/${name}.c")
    endif()
    set(arguments compress "${model}" -o "${output}")
  endif()
  if(NOT TARGET Crimp::${tool})
    message(FATAL_ERROR
      "crimp_add_model: ${model} needs ${tool}, which is not installed")
  endif()

  add_custom_command(OUTPUT "${output}" "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND $<TARGET_FILE:Crimp::${tool}> ${arguments} ${flags}
    DEPENDS ${inputs} $<TARGET_FILE:Crimp::${tool}>
    COMMENT "${action} ${name} for ${target}" VERBATIM)
  # The rule belongs to this directory, which need not be the target's.
  add_custom_target(${target}.crimp.${name} DEPENDS "${output}" "${header}")
  add_dependencies(${target} ${target}.crimp.${name})
  set_source_files_properties("${output}" TARGET_DIRECTORY ${target}
    PROPERTIES GENERATED ON)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

# Turns the caller's ARG_<keyword> variables into flags.
function(_crimp_get_flags result)
  set(flags)
  foreach(keyword IN LISTS ARGN)
    if(DEFINED ARG_${keyword})
      string(TOLOWER ${keyword} flag)
      string(REPLACE _ - flag ${flag})
      list(JOIN ARG_${keyword} , value)
      list(APPEND flags "--${flag}=${value}")
    endif()
  endforeach()
  if(ARG_LOSSY)
    list(APPEND flags --lossy)
  endif()
  if(ARG_SELF_TEST)
    list(APPEND flags --self-test)
  endif()
  set(${result} ${flags} ${ARG_FLAGS} PARENT_SCOPE)
endfunction()

# Gives the stem of the model's header, which no other in the target may have.
function(_crimp_claim_name result target model name)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "crimp_add_model: there is no target ${target}")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
    message(FATAL_ERROR "crimp_add_model: ${target} must be an executable, or "
      "a static or shared library")
  endif()

  if(name STREQUAL "")
    cmake_path(GET model STEM LAST_ONLY name)
  endif()
  string(REGEX MATCHALL "[A-Za-z0-9]+" words "${name}")
  list(JOIN words _ name)
  if(name STREQUAL "")
    set(name model)
  endif()
  # Header guards and macros are in upper case.
  string(TOUPPER ${name} key)
  get_property(taken TARGET ${target} PROPERTY CRIMP_MODELS)
  if(key IN_LIST taken)
    message(FATAL_ERROR "crimp_add_model: ${target} already has a model named "
      "${name}; give ${model} another with NAME")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY CRIMP_MODELS ${key})
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# Left alone, crimp-compile would write code for the host.
function(_crimp_require_triple flags model)
  if(NOT CMAKE_CROSSCOMPILING OR flags MATCHES "(^|;)--?mtriple")
    return()
  endif()
  message(FATAL_ERROR "crimp_add_model: to cross-compile ${model}, name the "
    "processor, as in MTRIPLE thumbv7em-none-eabihf MCPU cortex-m4")
endfunction()

# target_link_libraries would forbid the project its keywordless form.
function(_crimp_link target library)
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${library})
  endforeach()
endfunction()
