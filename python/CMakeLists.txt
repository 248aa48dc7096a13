# The package is laid out in <build>/python, ready to import, and installed from here into a wheel.
if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS "${PROJECT_SOURCE_DIR}/.deps/venv/bin/python")
  set(Python_EXECUTABLE "${PROJECT_SOURCE_DIR}/.deps/venv/bin/python")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(treadle_python_interpreter "${Python_EXECUTABLE}" PARENT_SCOPE)
if(NOT nanobind_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)

# Not for the stable ABI, which cannot tell a temporary array from a variable in Python 3.14.
nanobind_add_module(treadle_python NB_SUPPRESS_WARNINGS NOMINSIZE)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
treadle_add_folders(treadle_python extension)
target_link_libraries(treadle_python PRIVATE treadle)
target_compile_definitions(treadle_python PRIVATE TREADLE_VERSION="${PROJECT_VERSION}")
set(package "${CMAKE_CURRENT_BINARY_DIR}/treadle")
set_target_properties(treadle_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
  INSTALL_RPATH "${treadle_ORIGIN}")

if(SKBUILD)
  set_target_properties(treadle PROPERTIES INSTALL_RPATH "${treadle_ORIGIN}")
  install(TARGETS treadle_python treadle LIBRARY DESTINATION treadle)
else()
  # Links, so that an edit needs no build.
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" treadle/*)
  file(MAKE_DIRECTORY "${package}")
  foreach(module IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}" SYMBOLIC)
  endforeach()
endif()
