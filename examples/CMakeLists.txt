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

add_library(treadle_plain MODULE backend/plain.cpp)
target_link_libraries(treadle_plain PRIVATE treadle::treadle ${CMAKE_DL_LIBS})

foreach(example IN ITEMS axpy filter_scan matmul)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE treadle::treadle)
endforeach()

# The host's side of an example only traces and launches, so optimising it would only slow the build.
foreach(target IN ITEMS treadle_vectors_example example_vectors example_matmul example_axpy example_filter_scan)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
