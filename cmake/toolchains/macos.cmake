# macOS on Apple silicon, as far as it goes without a Mac: Clang checks each source against the system's C headers and
# libc++, and writes no object. Nothing can be linked, so build only the objects' targets.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_COMPILER_TARGET arm64-apple-macos14)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_INSTALL_NAME_TOOL false)
set(CMAKE_HAVE_LIBC_PTHREAD ON)

cmake_path(SET macos_headers NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../.deps/macos/any-macos-any")
set(CMAKE_CXX_FLAGS_INIT "-nostdlibinc -isystem /usr/lib/llvm-19/include/c++/v1 -idirafter \"${macos_headers}\"")
string(APPEND CMAKE_CXX_FLAGS_INIT " -Wno-unused-command-line-argument")
set(CMAKE_CXX_FLAGS_NONE -fsyntax-only)
# Debian's libc++ turns off the marks that say which release of macOS first had each function.
string(APPEND CMAKE_CXX_FLAGS_INIT " -include \"${CMAKE_CURRENT_LIST_DIR}/macos_availability.h\"")
