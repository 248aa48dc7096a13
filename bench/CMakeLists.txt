find_package(CLI11 2.1 REQUIRED)

add_executable(treadle_race)
treadle_add_folders(treadle_race .)
target_link_libraries(treadle_race PRIVATE treadle_measure CLI11::CLI11)
# The host's peers get the same processor features as Treadle's kernels.
set_source_files_properties(peers/standard.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native" SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(treadle_race PRIVATE peers/standard.cpp)
target_include_directories(treadle_race PRIVATE .)

foreach(program overheads large segments maths compiler soak)
  add_executable(treadle_${program} ${program}/main.cpp)
  target_link_libraries(treadle_${program} PRIVATE treadle_measure)
endforeach()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs that CUB is built for")
  enable_language(CUDA)
  add_library(treadle_cub STATIC peers/cub.cu)
  target_include_directories(treadle_cub PRIVATE .)
  target_link_libraries(treadle_race PRIVATE treadle_cub)
  target_compile_definitions(treadle_race PRIVATE TREADLE_HAS_CUB)
  set_target_properties(treadle_cub PROPERTIES UNITY_BUILD OFF CUDA_STANDARD 17
    EXPORT_COMPILE_COMMANDS OFF COMPILE_OPTIONS "")
endif()
