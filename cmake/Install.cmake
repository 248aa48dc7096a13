# What `cmake --install` and CPack deliver. Every path in it is relative, so the whole may be moved.
if(TREADLE_BUILD_TESTS)
  install(CODE [[message(FATAL_ERROR "A build with the tests exports the library's internals. Use `make package`.")]])
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/treadle")
set(data_folder "${CMAKE_INSTALL_DATADIR}/treadle")

# wgpu-native has a folder of its own, so that it cannot clash with an application's.
set_target_properties(treadle PROPERTIES INSTALL_RPATH "${treadle_ORIGIN}/treadle;${treadle_ORIGIN}")
install(TARGETS treadle EXPORT treadle INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(WgpuNative_LIBRARY)
  install(FILES "${treadle_WGPU_COPY}"
    DESTINATION "$<IF:$<PLATFORM_ID:Windows>,${CMAKE_INSTALL_BINDIR},${CMAKE_INSTALL_LIBDIR}/treadle>")
  # It comes with no text of its licence, so this is Debian's.
  install(FILES /usr/share/common-licenses/Apache-2.0 TYPE DOC RENAME LICENSE.wgpu-native OPTIONAL)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES web/treadle.js DESTINATION "${data_folder}")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

if(TARGET treadle_command)
  file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(treadle_command PROPERTIES INSTALL_RPATH "${treadle_ORIGIN}/${to_libraries}")
  install(TARGETS treadle_command)
endif()

install(EXPORT treadle NAMESPACE treadle:: FILE treadle-targets.cmake DESTINATION "${cmake_folder}")
configure_package_config_file(cmake/treadle-config.cmake.in treadle-config.cmake INSTALL_DESTINATION "${cmake_folder}"
  PATH_VARS data_folder)
write_basic_package_version_file(treadle-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/treadle-config.cmake" "${PROJECT_BINARY_DIR}/treadle-config-version.cmake"
  cmake/FindWgpuNative.cmake DESTINATION "${cmake_folder}")

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/treadle.pc.in treadle.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/treadle.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
  set(CPACK_GENERATOR TGZ)
  if(system STREQUAL linux)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_FILE_NAME "treadle-${PROJECT_VERSION}-${system}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CONTACT "The Treadle project")
  set(CPACK_PACKAGE_DESCRIPTION "Lazy arrays, primitives and a kernel language for C++ and C, and the treadle command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libvulkan1, libopenblas0")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mesa-vulkan-drivers)
  include(CPack)
endif()
