add_library(treadle SHARED)
add_library(treadle::treadle ALIAS treadle)
treadle_add_folders(treadle passes lang lang/math runtime codegen ir base primitives array algorithms/random algorithms/bytes algorithms/signal
  backends/host backends/cpu backends/interpreter backends/cuda)
treadle_add_folders(treadle ops/table ops/ordering ops/primitives ops/files)
treadle_add_folders(treadle ops/elementwise ops/shaping ops/reducing)
treadle_add_folders(treadle ops/signal)
target_include_directories(treadle PUBLIC "${PROJECT_SOURCE_DIR}/include" PRIVATE .)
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
