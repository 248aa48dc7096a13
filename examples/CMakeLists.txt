# This folder also builds alone, against an installed Treadle: cmake -S examples -B out -DCMAKE_PREFIX_PATH=folder
if(NOT TARGET treadle::treadle)
  cmake_minimum_required(VERSION 3.22)
  project(treadle_examples LANGUAGES CXX)
  find_package(treadle 0.1 REQUIRED)
  list(APPEND CMAKE_MODULE_PATH "${treadle_DIR}")
  find_package(WgpuNative)
endif()

enable_language(C)
add_executable(example_stack c/stack.c)
target_link_libraries(example_stack PRIVATE treadle::treadle)
set_target_properties(example_stack PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)
target_compile_options(example_stack PRIVATE -pedantic-errors)

add_library(treadle_vectors_example STATIC vectors/kernels.cpp)
target_include_directories(treadle_vectors_example PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(treadle_vectors_example PUBLIC treadle::treadle)

add_executable(example_vectors vectors/main.cpp)
target_link_libraries(example_vectors PRIVATE treadle_vectors_example)

add_library(treadle_splat_sort_example STATIC splat_sort/scene.cpp splat_sort/sorter.cpp)
target_include_directories(treadle_splat_sort_example PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(treadle_splat_sort_example PUBLIC treadle::treadle)

add_executable(example_splat_sort splat_sort/main.cpp)
target_link_libraries(example_splat_sort PRIVATE treadle_splat_sort_example)

add_library(treadle_plain MODULE backend/plain.cpp backend/cxx_printer.cpp)
target_link_libraries(treadle_plain PRIVATE treadle::treadle ${CMAKE_DL_LIBS})

if(WgpuNative_LIBRARY)
  add_library(treadle_engine_example STATIC engine/host.cpp)
  target_include_directories(treadle_engine_example PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(treadle_engine_example SYSTEM PUBLIC "${WgpuNative_INCLUDE_DIR}")
  target_link_libraries(treadle_engine_example PUBLIC "${WgpuNative_LIBRARY}")
  add_executable(example_engine engine/main.cpp)
  target_link_libraries(example_engine PRIVATE treadle_engine_example treadle::treadle)
endif()

# Building it lays out the page, ready to serve, in the folder "browser".
add_executable(example_browser browser/export.cpp)
target_link_libraries(example_browser PRIVATE treadle::treadle)
add_custom_command(TARGET example_browser POST_BUILD COMMAND example_browser browser)
foreach(file IN ITEMS browser/index.html browser/page.js "${treadle_BROWSER_MODULE}")
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "browser/${name}" COPYONLY)
endforeach()

foreach(example IN ITEMS axpy filter_scan matmul)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE treadle::treadle)
endforeach()

# The host's side of an example only traces and launches, so optimising it would only slow the build.
foreach(target IN ITEMS treadle_vectors_example example_vectors example_matmul example_axpy example_filter_scan
    example_browser)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
