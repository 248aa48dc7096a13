# The command has its own copy of the code for the operating system, which the library does not export.
add_library(treadle_system OBJECT)
list(TRANSFORM treadle_SYSTEM_FOLDERS PREPEND base/system/ OUTPUT_VARIABLE system_folders)
treadle_add_folders(treadle_system base/system ${system_folders})
set_target_properties(treadle_system PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(treadle_system PUBLIC . PRIVATE "${PROJECT_SOURCE_DIR}/include")

add_library(treadle SHARED $<TARGET_OBJECTS:treadle_system>)
add_library(treadle::treadle ALIAS treadle)
treadle_add_folders(treadle
  base ir lang lang/math lang/tiles codegen codegen/c codegen/spirv vendor capi
  primitives/common primitives/scan primitives/select primitives/reduce primitives/sort primitives/ranks
  primitives/cpu_sort primitives/segmented primitives/histogram primitives/movement
  runtime/device runtime/memory runtime/kernel runtime/stream runtime/plan
  passes passes/optimization passes/lowering passes/legalization passes/cpu passes/binding passes/workarounds
  passes/tiles
  array/record array/schedule array/run array/placement array/eager array/compile
  backends/host backends/cpu backends/interpreter backends/cuda backends/vulkan
  algorithms/graph algorithms/image algorithms/linalg algorithms/random algorithms/signal algorithms/signal/recursive
  algorithms/signal/peaks ops/image ops/signal/filtering
  algorithms/bytes algorithms/bytes/codecs algorithms/bytes/decompression algorithms/bytes/hashes
  algorithms/bytes/decompression/formats algorithms/bytes/lines algorithms/bytes/search/syntax
  algorithms/bytes/search algorithms/bytes/similarity
  algorithms/linalg/teams algorithms/sparse ops/sparse
  algorithms/special ops/derived ops/statistical algorithms/nn ops/nn
  ops/bytes ops/elementwise ops/files ops/graph ops/linalg ops/numerics ops/ordering ops/primitives ops/reducing
  ops/shaping ops/signal ops/table)
set_source_files_properties(capi/version.cpp PROPERTIES COMPILE_DEFINITIONS TREADLE_VERSION="${PROJECT_VERSION}")
include(EmbedTexts)
treadle_embed_texts(algorithms/bytes/search/packs generated/packs.inc)
target_include_directories(treadle PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_compile_features(treadle PUBLIC cxx_std_20)
target_compile_options(treadle PRIVATE ${treadle_LIBRARY_OPTIONS} -fvisibility-inlines-hidden)
target_link_options(treadle PRIVATE ${treadle_LIBRARY_LINK_OPTIONS})
# A parent project that names no build type would otherwise get an unoptimised compiler and interpreter.
target_compile_options(treadle PRIVATE $<$<CONFIG:>:-O2>)

find_package(Threads REQUIRED)
target_link_libraries(treadle PRIVATE Threads::Threads ${treadle_SYSTEM_LIBRARIES})
# Libraries that are loaded at run time may sit beside this one.
set_target_properties(treadle PROPERTIES BUILD_RPATH "${treadle_ORIGIN}")

find_package(WgpuNative)
if(WgpuNative_FOUND)
  treadle_add_folders(treadle backends/webgpu)
  target_include_directories(treadle SYSTEM PRIVATE "${WgpuNative_INCLUDE_DIR}")
  target_compile_definitions(treadle PRIVATE TREADLE_HAS_WEBGPU)
  if(WgpuNative_LIBRARY)
    configure_file("${WgpuNative_LIBRARY}" "${treadle_WGPU_COPY}" COPYONLY)
  endif()
else()
  target_sources(treadle PRIVATE backends/webgpu/webgpu_backend.cpp)
endif()

# The tests reach inside the library, so only their build leaves it open.
include(PublicSymbols)
if(APPLE OR WIN32)
  treadle_export_namespace(treadle)
elseif(NOT TREADLE_BUILD_TESTS)
  treadle_export_public_symbols(treadle)
endif()
# A wheel cannot hold links, and its library has one user.
if(NOT TREADLE_BUILD_TESTS AND NOT SKBUILD)
  set_target_properties(treadle PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
