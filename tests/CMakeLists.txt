find_package(GTest REQUIRED)
find_program(TREADLE_BROWSER NAMES chromium google-chrome chromium-browser)

add_executable(treadle_tests)
treadle_add_folders(treadle_tests support system lang maths passes text random runtime faults primitives array ops algorithms capi
  cli manual)
target_include_directories(treadle_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(treadle_tests PRIVATE treadle treadle_measure treadle_vectors_example treadle_splat_sort_example
  treadle_engine_example treadle_fuzz_targets GTest::gtest ${CMAKE_DL_LIBS})
target_compile_definitions(treadle_tests PRIVATE TREADLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the library and in drivers, so optimising them only slows the build.
target_compile_options(treadle_tests PRIVATE -O0)
add_dependencies(treadle_tests treadle_command treadle_demo example_axpy example_engine example_browser)

include(manual/examples.cmake)

# The suite runs in parts, side by side, and records its kernels here for the toolchain tests that follow it.
set(kernel_folder "${CMAKE_CURRENT_BINARY_DIR}/kernels")
add_test(NAME forget_kernels COMMAND "${CMAKE_COMMAND}" -E rm -rf "${kernel_folder}")
set_tests_properties(forget_kernels PROPERTIES FIXTURES_SETUP no_kernels)

function(treadle_add_suite_part name filter)
  add_test(NAME suite.${name} COMMAND treadle_tests "--record=${kernel_folder}" "--gtest_filter=${filter}")
  set_tests_properties(suite.${name} PROPERTIES FIXTURES_REQUIRED no_kernels FIXTURES_SETUP recorded_kernels
    FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

set(more_on_vulkan ":Vulkan*")
# lavapipe takes minutes to compile these algorithms. They run on it through Vulkan with every feature, and through WGSL
# under the standard's limits, so only `make test-gpu` runs them a third time.
string(JOIN ".*:" more_on_webgpu -ByteChunks ByteLibrary Decompression DirectedScan Entropy Functions Fusion LinearAlgebra
  LinearAlgebraOnArrays Manual OrderStatistics RecursiveFilter Search Segmented Signal SplatSort TopK.*)
set(device_filters "")
foreach(device IN ITEMS vulkan webgpu webgpu_standard interpreter cpu)
  treadle_add_suite_part(${device} "*/${device}${more_on_${device}}")
  string(APPEND device_filters ":*/${device}")
endforeach()
treadle_add_suite_part(others "-${device_filters}:Vulkan*")

# Khronos's validation layer must have nothing to say, about synchronisation either.
set(validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
  VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
set_tests_properties(suite.vulkan PROPERTIES ENVIRONMENT "${validation}"
  FAIL_REGULAR_EXPRESSION "Running 0 tests;Validation (Error|Warning)")

# lavapipe's subgroups are as wide as its vectors: 8 threads above, and here 4 and 16.
foreach(bits IN ITEMS 128 512)
  add_test(NAME suite.vulkan_${bits}_bits COMMAND treadle_tests --devices=vulkan
    "--gtest_filter=Subgroups.*/vulkan:Select.*/vulkan:Matrices.*/vulkan")
  set_tests_properties(suite.vulkan_${bits}_bits PROPERTIES ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits}
    FAIL_REGULAR_EXPRESSION "Running 0 tests")
endforeach()

# Without subgroups, the threads of one of its vectors leave a scan's polling loop at different times.
add_test(NAME suite.vulkan_without_subgroups COMMAND treadle_tests --devices=vulkan --subgroup-size=1 --gtest_repeat=10
  "--gtest_filter=Scan.FloatsHaveTheSameBitsWhicheverTilesAnswer/vulkan")
set_tests_properties(suite.vulkan_without_subgroups PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")

# The CPU's kernels with the narrowest vectors and with the widest, which the C compiler emulates.
find_program(TREADLE_SYSTEM_CC cc REQUIRED)
function(treadle_add_vector_width bytes processor)
  configure_file(passes/cc.in vectors_${bytes}/cc @ONLY)
  add_test(NAME suite.cpu_${bytes}_bytes COMMAND treadle_tests --devices=cpu --seeds=0:3
    "--gtest_filter=VectorLoops.*:RareBranches.*:RandomKernels.*-*Quotients*")
  set_tests_properties(suite.cpu_${bytes}_bytes PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests"
    ENVIRONMENT "PATH=${CMAKE_CURRENT_BINARY_DIR}/vectors_${bytes}:$ENV{PATH}")
endfunction()
treadle_add_vector_width(16 x86-64)
treadle_add_vector_width(64 x86-64-v4)

# Debian's lavapipe has no cooperative matrices, and its validation layer does not know them. conda-forge's have them.
set(later_lavapipe "${PROJECT_SOURCE_DIR}/.deps/lavapipe")
file(GLOB later_driver "${later_lavapipe}/share/vulkan/icd.d/lvp_icd*.json")
if(later_driver)
  add_test(NAME suite.cooperative COMMAND treadle_tests --devices=vulkan --gtest_also_run_disabled_tests
    "--gtest_filter=Tiles.*/vulkan:*CooperativeMatrices.*")
  set(later_layers VK_LAYER_PATH=${later_lavapipe}/share/vulkan/explicit_layer.d LD_LIBRARY_PATH=${later_lavapipe}/lib
    VK_LAYER_VALIDATE_SYNC=1)
  set_tests_properties(suite.cooperative PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests;Validation (Error|Warning)"
    ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_ICD_FILENAMES=${later_driver};${later_layers}")
endif()

# Mesa's driver for AMD compiles a part of the suite's kernels, for a GPU that is not there.
add_test(NAME suite.radv COMMAND treadle_tests --devices=interpreter --null-gpu=64
  "--gtest_filter=Atomics.*:Control.*:FloatOrder.*:Memory.*:Operators.*:Scan.*/interpreter:Sort.*/interpreter:Subgroups.*")
set_tests_properties(suite.radv PROPERTIES ENVIRONMENT RADV_FORCE_FAMILY=navi21 FAIL_REGULAR_EXPRESSION "Running 0 tests")

# The library's own kernels must give the checker nothing to report.
add_test(NAME suite.checked COMMAND treadle_tests --devices=interpreter_checking
  "--gtest_filter=Scan.*:Select.*:Reduce.*:Sort.*:Segmented.*:DirectedScan.*:Histogram.*:Partition.*:TopK.*:OrderStatistics.*:Sorted.*:Transpose.*:Entropy.*:Search.*:Lines.*:ByteChunks.*:Graphs.*:Similarity.*:Decompression.*:Signal.*:Vectors.*:Layers.*:Tiles.*")
set_tests_properties(suite.checked PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")

# The suite as a conformance kit: a quick part of it passes on the example back end, and catches a wrong one.
add_library(treadle_faulty MODULE kit/faulty_backend.cpp)
target_link_libraries(treadle_faulty PRIVATE treadle)
target_compile_options(treadle_faulty PRIVATE -O0)
add_dependencies(treadle_tests treadle_plain treadle_faulty)
add_test(NAME kit.passes_the_example COMMAND treadle_tests "--backend=$<TARGET_FILE:treadle_plain>" --devices=plain
  --seeds=0:8 "--gtest_filter=Random*:Laws.*:OutsideFacts.*:Devices.*:KernelCache.*:Streams.*:Events.*:*Command*On.*")
set_tests_properties(kit.passes_the_example PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
add_test(NAME kit.catches_a_fault COMMAND treadle_tests "--backend=$<TARGET_FILE:treadle_faulty>" --devices=faulty
  --seeds=0:60 "--gtest_filter=Random*")
set_tests_properties(kit.catches_a_fault PROPERTIES
  PASS_REGULAR_EXPRESSION "seed [0-9]+ on faulty, optimised: [^`]*`a \\^ b`")

if(TARGET treadle_python)
  foreach(folder IN ITEMS python/tests tests/manual tests/browser)
    string(REGEX REPLACE "/?tests/?" "" name ${folder})
    add_test(NAME ${name} COMMAND "${treadle_python_interpreter}" -m pytest -q ${folder}
      -o "pythonpath='${PROJECT_BINARY_DIR}/python' tests/manual" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "TREADLE_BROWSER=${TREADLE_BROWSER};TREADLE_BUILD_FOLDER=${PROJECT_BINARY_DIR}")
  endforeach()
  # It takes as long as all the rest, so it must start first. CTest starts what others wait for, and then goes by cost.
  set_tests_properties(python PROPERTIES COST 1000)
  set_tests_properties(browser PROPERTIES DEPENDS python)
  set(python_on_vulkan compile elementwise float_order scalars)
  list(TRANSFORM python_on_vulkan REPLACE "(.+)" "python/tests/test_\\1.py")
  add_test(NAME python.vulkan COMMAND "${treadle_python_interpreter}" -m pytest -q -s --devices=vulkan -k vulkan
    ${python_on_vulkan} -o "pythonpath='${PROJECT_BINARY_DIR}/python' tests/manual" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(python.vulkan PROPERTIES ENVIRONMENT "${validation}"
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endif()

add_subdirectory(fuzz)
add_subdirectory(toolchain)
