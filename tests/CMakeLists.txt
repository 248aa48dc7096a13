find_package(GTest REQUIRED)

add_executable(treadle_tests)
treadle_add_folders(treadle_tests support lang passes runtime primitives algorithms)
target_include_directories(treadle_tests PRIVATE . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(treadle_tests PRIVATE treadle treadle_vectors_example GTest::gtest)
# The tests spend their time in the library and in drivers, so optimising them only slows the build.
target_compile_options(treadle_tests PRIVATE -O0)
add_test(NAME treadle_tests COMMAND treadle_tests)
