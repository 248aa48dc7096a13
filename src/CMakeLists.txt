add_library(treadle SHARED)
add_library(treadle::treadle ALIAS treadle)
treadle_add_folders(treadle
  base ir lang lang/math lang/tiles codegen codegen/spirv vendor capi
  primitives/common primitives/scan primitives/select primitives/reduce primitives/sort primitives/ranks
  primitives/cpu_sort primitives/segmented primitives/histogram primitives/movement
  runtime/device runtime/memory runtime/kernel runtime/stream runtime/plan
  passes passes/optimization passes/lowering passes/legalization passes/cpu passes/binding passes/workarounds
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
target_compile_options(treadle PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
# A parent project that names no build type would otherwise get an unoptimised compiler and interpreter.
target_compile_options(treadle PRIVATE $<$<CONFIG:>:-O2>)

find_package(Threads REQUIRED)
target_link_libraries(treadle PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Libraries that are loaded at run time may sit beside this one.
set_target_properties(treadle PROPERTIES BUILD_RPATH "$ORIGIN")

find_package(WgpuNative)
if(WgpuNative_FOUND)
  treadle_add_folders(treadle backends/webgpu)
  target_include_directories(treadle SYSTEM PRIVATE "${WgpuNative_INCLUDE_DIR}")
  target_compile_definitions(treadle PRIVATE TREADLE_HAS_WEBGPU)
  if(WgpuNative_LIBRARY)
    configure_file("${WgpuNative_LIBRARY}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwgpu_native.so" COPYONLY)
  endif()
else()
  target_sources(treadle PRIVATE backends/webgpu/webgpu_backend.cpp)
endif()

# The tests reach inside the library, so only their build leaves it open.
if(NOT TREADLE_BUILD_TESTS)
  include(PublicSymbols)
  treadle_export_public_symbols(treadle)
  # A wheel cannot hold links, and its library has one user.
  if(NOT SKBUILD)
    set_target_properties(treadle PROPERTIES VERSION ${PROJECT_VERSION}
      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
endif()
