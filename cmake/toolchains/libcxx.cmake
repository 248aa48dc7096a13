# This machine, with Clang and libc++, which are what macOS has.
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_FLAGS_INIT -stdlib=libc++)
