find_path(TREADLE_CUDA_HEADER_DIR cuda.h HINTS "${PROJECT_SOURCE_DIR}/.deps/cuda-header" /usr/local/cuda/include REQUIRED)
find_path(TREADLE_NVRTC_HEADER_DIR nvrtc.h HINTS "${PROJECT_SOURCE_DIR}/.deps/nvrtc-header" /usr/local/cuda/include
  REQUIRED)
find_package(Vulkan REQUIRED)

add_library(treadle_mock_driver SHARED mock/driver.cpp mock/defaults.cpp)
target_include_directories(treadle_mock_driver PRIVATE "${PROJECT_SOURCE_DIR}/src")
# It has the driver's name, and so must not lie where Treadle looks for libraries.
set_target_properties(treadle_mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD OFF
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock")

add_executable(treadle_toolchain_tests)
add_dependencies(treadle_toolchain_tests treadle_mock_driver treadle_command example_axpy)
treadle_add_folders(treadle_toolchain_tests .)
target_include_directories(treadle_toolchain_tests PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
target_include_directories(treadle_toolchain_tests SYSTEM PRIVATE "${TREADLE_CUDA_HEADER_DIR}"
  "${TREADLE_NVRTC_HEADER_DIR}")
target_link_libraries(treadle_toolchain_tests PRIVATE treadle GTest::gtest_main Vulkan::Vulkan)
target_compile_options(treadle_toolchain_tests PRIVATE -O0)
target_compile_definitions(treadle_toolchain_tests PRIVATE TREADLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  TREADLE_KERNEL_FOLDER="${kernel_folder}" TREADLE_BROWSER="${TREADLE_BROWSER}" __HIP_PLATFORM_AMD__
  TREADLE_MOCK_DRIVER="$<TARGET_FILE:treadle_mock_driver>" TREADLE_COMMAND="$<TARGET_FILE:treadle_command>"
  TREADLE_EXAMPLE="$<TARGET_FILE:example_axpy>")

foreach(suite IN ITEMS Nvrtc Hipcc Chromium SpirvVal)
  add_test(NAME toolchain.${suite} COMMAND treadle_toolchain_tests --gtest_filter=${suite}.*)
  set_tests_properties(toolchain.${suite} PROPERTIES FIXTURES_REQUIRED recorded_kernels)
endforeach()
add_test(NAME toolchain.sources COMMAND treadle_toolchain_tests --gtest_filter=-Nvrtc.*:Hipcc.*:Chromium.*:SpirvVal.*)
