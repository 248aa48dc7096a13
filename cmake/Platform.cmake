# What the build does differently on each system. The sources that differ are in src/base/system.
#
#   treadle_SYSTEM_FOLDERS, treadle_SYSTEM_LIBRARIES   the folders there to compile, and what they link to
#   treadle_LIBRARY_OPTIONS                            compiler options for the shared library
#   treadle_ORIGIN                                     how a run-time search path names its own file's folder
#   treadle_WGPU_COPY                                  where the library in a build tree finds wgpu-native
if(APPLE)
  set(treadle_SYSTEM_FOLDERS posix macos)
  set(treadle_ORIGIN @loader_path)
  set(treadle_WGPU_COPY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwgpu_native.dylib")
elseif(MINGW)
  set(treadle_SYSTEM_FOLDERS windows)
  set(treadle_SYSTEM_LIBRARIES shlwapi synchronization)
  set(treadle_WGPU_COPY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/wgpu_native.dll")
  # A unity batch has more sections than a plain object file can, and the compiler needs a stack as deep as Linux gives.
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(LINKER:--stack,8388608)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(treadle_SYSTEM_FOLDERS posix linux)
  set(treadle_SYSTEM_LIBRARIES ${CMAKE_DL_LIBS})
  # The library's calls of its own functions are then direct, which matters to the cost of a small operation.
  set(treadle_LIBRARY_OPTIONS -fno-semantic-interposition)
  set(treadle_LIBRARY_LINK_OPTIONS LINKER:-Bsymbolic-functions)
  set(treadle_ORIGIN $ORIGIN)
  set(treadle_WGPU_COPY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwgpu_native.so")
else()
  message(FATAL_ERROR "Treadle builds on Linux, on macOS, and on Windows with MinGW-w64.")
endif()

# Where every processor has a fused multiply-add, compilers use it for a * b + c. Results computed on the host, such as
# filter coefficients and folded constants, would then differ between machines.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  add_compile_options(-ffp-contract=off)
endif()
