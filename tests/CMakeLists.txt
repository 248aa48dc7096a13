find_package(GTest REQUIRED)

add_executable(treadle_tests)
treadle_add_folders(treadle_tests support lang maths passes random runtime primitives algorithms cli)
target_include_directories(treadle_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(treadle_tests PRIVATE treadle treadle_measure treadle_vectors_example treadle_splat_sort_example
  treadle_matmul_example GTest::gtest)
treadle_add_folders(treadle_tests text)
target_compile_definitions(treadle_tests PRIVATE TREADLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the library and in drivers, so optimising them only slows the build.
target_compile_options(treadle_tests PRIVATE -O0)
add_dependencies(treadle_tests treadle_command treadle_demo example_axpy)

# The suite runs in parts, side by side, and records its kernels here for the toolchain tests that follow it.
set(kernel_folder "${CMAKE_CURRENT_BINARY_DIR}/kernels")
add_test(NAME forget_kernels COMMAND "${CMAKE_COMMAND}" -E rm -rf "${kernel_folder}")
set_tests_properties(forget_kernels PROPERTIES FIXTURES_SETUP no_kernels)

function(treadle_add_suite_part name filter)
  add_test(NAME suite.${name} COMMAND treadle_tests "--record=${kernel_folder}" "--gtest_filter=${filter}")
  set_tests_properties(suite.${name} PROPERTIES FIXTURES_REQUIRED no_kernels FIXTURES_SETUP recorded_kernels
    FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

set(device_filters "")
foreach(device IN ITEMS webgpu webgpu_standard interpreter cpu)
  treadle_add_suite_part(${device} "*/${device}")
  string(APPEND device_filters ":*/${device}")
endforeach()
treadle_add_suite_part(others "-${device_filters}")

add_subdirectory(toolchain)
