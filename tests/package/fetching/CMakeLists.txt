cmake_minimum_required(VERSION 3.22)
project(fetching LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(treadle GIT_REPOSITORY "${URL}" GIT_TAG main
  SOURCE_DIR "${CMAKE_BINARY_DIR}/treadle" BINARY_DIR "${CMAKE_BINARY_DIR}/treadle/build"
  PATCH_COMMAND "${CMAKE_COMMAND}" -E make_directory build)
FetchContent_MakeAvailable(treadle)

add_executable(axpy "${treadle_SOURCE_DIR}/examples/axpy.cpp")
target_link_libraries(axpy PRIVATE treadle::treadle)

# Only to save time: the folders above and this launcher let ccache see the paths of the checkout's own build.
set_target_properties(treadle PROPERTIES CXX_COMPILER_LAUNCHER "bash;${PROJECT_SOURCE_DIR}/cached.sh")
