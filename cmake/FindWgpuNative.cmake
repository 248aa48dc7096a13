# Finds wgpu-native 29: conda-forge's wgpu-native with webgpu-headers, or the resources of the wgpu 0.33 Python package.
# Set WgpuNative_ROOT to the folder that holds either. Only the headers are needed to build.
set(wgpu_hints "${PROJECT_SOURCE_DIR}/.deps/wgpu" "$ENV{CONDA_PREFIX}")
find_path(WgpuNative_INCLUDE_DIR wgpu.h HINTS ${wgpu_hints} PATH_SUFFIXES include include/webgpu resources wgpu/resources)
find_library(WgpuNative_LIBRARY NAMES wgpu_native wgpu_native-release HINTS ${wgpu_hints} PATH_SUFFIXES lib resources)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(WgpuNative REQUIRED_VARS WgpuNative_INCLUDE_DIR)
