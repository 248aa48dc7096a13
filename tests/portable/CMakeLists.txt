# The part of the suite that `make test-portable` runs: each layer, on the interpreter and on the CPU device. It is
# compiled without optimisation and mostly runs in an emulator, so it leaves out the long tests.
set(TREADLE_GOOGLETEST_SOURCE /usr/src/googletest/googletest CACHE PATH "GoogleTest's source, to build for the port")
add_library(treadle_gtest STATIC "${TREADLE_GOOGLETEST_SOURCE}/src/gtest-all.cc")
target_include_directories(treadle_gtest SYSTEM PUBLIC "${TREADLE_GOOGLETEST_SOURCE}/include"
  PRIVATE "${TREADLE_GOOGLETEST_SOURCE}")

add_executable(treadle_tests)
treadle_add_folders(treadle_tests ../support ../system ../random ../capi)
function(treadle_add_test_files folder)
  list(TRANSFORM ARGN REPLACE ".+" "../${folder}/\\0.cpp" OUTPUT_VARIABLE sources)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  target_sources(treadle_tests PRIVATE ${sources})
endfunction()
treadle_add_test_files(lang atomics_test control_test errors_test float_order_test memory_test operators_test)
treadle_add_test_files(text round_trip_test samples)
treadle_add_test_files(runtime buffer_test failure_test plan_test stream_test thread_pool_test)
treadle_add_test_files(primitives histogram_test reduce_test scan_test select_test sort_test)
treadle_add_test_files(algorithms image_test linalg_test lines_test philox_test)
treadle_add_test_files(array compile_test fusion_test reference_test schedule_test)
treadle_add_test_files(ops functions_test)
target_include_directories(treadle_tests PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
find_package(Threads REQUIRED)
target_link_libraries(treadle_tests PRIVATE treadle treadle_measure treadle_gtest Threads::Threads)
target_compile_definitions(treadle_tests PRIVATE TREADLE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# The CPU device runs `cc`, which here must be the cross compiler.
set(tools "${PROJECT_BINARY_DIR}/tools")
if(MINGW)
  # The tests' own references need its fma and sqrt.
  target_sources(treadle_tests PRIVATE $<TARGET_OBJECTS:treadle_system>)
  target_link_libraries(treadle_tests PRIVATE ${treadle_SYSTEM_LIBRARIES})
  enable_language(C)
  add_executable(cc wine_cc.c)
  target_compile_definitions(cc PRIVATE CROSS_COMPILER="${CMAKE_C_COMPILER}")
  set_target_properties(cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tools}" UNITY_BUILD OFF)
  target_link_options(cc PRIVATE -municode)
  foreach(runtime IN ITEMS libgcc_s_seh-1.dll libstdc++-6.dll libwinpthread-1.dll)
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${runtime} OUTPUT_VARIABLE path
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    file(COPY "${path}" DESTINATION "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" FOLLOW_SYMLINK_CHAIN)
  endforeach()
  set(environment "WINEPATH=Z:${tools}" "WINEPREFIX=${PROJECT_BINARY_DIR}/wine" WINEDEBUG=-all LC_ALL=C.UTF-8)
else()
  configure_file(cc.in "${tools}/cc" @ONLY)
  set(environment "PATH=${tools}:$ENV{PATH}")
endif()
list(APPEND environment "TREADLE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels")

function(treadle_add_port_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

file(STRINGS selection.txt rows REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS selection.txt)
foreach(row IN LISTS rows)
  string(REGEX MATCH "^([a-z]+) +(.*)" row "${row}")
  string(REPLACE " " ":" names "${CMAKE_MATCH_2}")
  string(APPEND filter_${CMAKE_MATCH_1} "${names}:")
endforeach()
foreach(device IN ITEMS interpreter cpu)
  treadle_add_port_test(${device} treadle_tests --devices=${device} --seeds=0:10 "--gtest_filter=${filter_${device}}")
endforeach()

treadle_add_port_test(command "${PROJECT_SOURCE_DIR}/.deps/venv/bin/python" -m pytest -q -p no:cacheprovider
  "${CMAKE_CURRENT_SOURCE_DIR}/command.py")
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set_property(TEST command APPEND PROPERTY ENVIRONMENT "TREADLE_EMULATOR=${emulator}"
  "TREADLE_COMMAND=$<TARGET_FILE:treadle_command>")

# Parsing these is much of an unoptimised build. The check for macOS goes without, and so finds a missing include.
set(common_headers algorithm array atomic chrono cmath complex filesystem functional map memory mutex numeric optional
  ranges set span sstream string unordered_map variant vector)
list(TRANSFORM common_headers REPLACE ".+" "<\\0>")
target_precompile_headers(treadle PRIVATE ${common_headers})
target_precompile_headers(treadle_tests PRIVATE <gtest/gtest.h> <treadle/treadle.hpp>)
