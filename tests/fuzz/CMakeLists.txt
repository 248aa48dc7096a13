add_library(treadle_fuzz_targets STATIC targets.cpp)
target_include_directories(treadle_fuzz_targets PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(treadle_fuzz_targets PUBLIC treadle)
target_compile_options(treadle_fuzz_targets PRIVATE -O0)

# Only Clang has libFuzzer: `make fuzz` builds these.
foreach(target IN ITEMS tir npy regex)
  add_executable(fuzz_${target} EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE TREADLE_FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE treadle_fuzz_targets)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endforeach()
