# Makes each C++ block of the README and the manual into a test, for examples_test.cpp to include.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/README.md")
list(FILTER pages EXCLUDE REGEX "/browser\\.md$") # The browser's tests run that one.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(tests "")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${page}" rest)
  set(number 0)
  while(rest MATCHES "```cpp\n(#include [^\n]*\nnamespace td = treadle;\n)?([^`]*)```(.*)")
    math(EXPR number "${number} + 1")
    string(APPEND tests "TEST_P(Manual, ${name}_${number}) {\n${CMAKE_MATCH_2}}\n\n")
    set(rest "${CMAKE_MATCH_3}")
  endwhile()
endforeach()
# The file only changes with the text, so configuring again rebuilds nothing.
file(CONFIGURE OUTPUT examples.inc CONTENT "// NOLINTBEGIN\n@tests@// NOLINTEND\n" @ONLY)
target_include_directories(treadle_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
