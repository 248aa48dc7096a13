"""Libraries that are loaded at run time: wgpu-native, NVRTC, cuBLAS, cuSOLVER, OpenBLAS and LAPACK."""

import os
from collections.abc import Iterator
from importlib.util import find_spec

from treadle._core import call_any

__all__ = ["set_vendor_libraries"]

# A package, a folder in it, how the files' names start, and the name that Treadle loads if that is not the file's own.
_WHEELS = (
    ("scipy_openblas32", "lib", "libscipy_openblas", "libscipy_openblas.so"),
    ("scipy", "../scipy.libs", "libscipy_openblas", "libscipy_openblas.so"),
    ("wgpu", "resources", "libwgpu_native-release", "libwgpu_native.so"),
    ("nvidia", "cu13/lib", "libnvrtc", None),
    ("nvidia", "cuda_nvrtc/lib", "libnvrtc", None),
    ("nvidia", "cu13/lib", "libcublas", None),
    ("nvidia", "cublas/lib", "libcublas", None),
    ("nvidia", "cu13/lib", "libcusolver", None),
    ("nvidia", "cusolver/lib", "libcusolver", None),
    ("nvidia", "cusparse/lib", "libcusparse", None),
    ("nvidia", "nvjitlink/lib", "libnvJitLink", None),
)


def set_vendor_libraries(enabled: bool, /) -> bool:
    """With them off, Treadle's own kernels do their work, and eig raises. Gives the former setting."""
    return bool(call_any("set_vendor_libraries", enabled))


def _package_folders(package: str) -> list[str]:
    try:
        spec = find_spec(package)
    except ValueError:  # Something that is not a package stands in for it, as in a test.
        return []
    return list(spec.submodule_search_locations or ()) if spec else []


def _libraries_in_wheels() -> Iterator[tuple[str, str]]:
    """Names and paths, which lie where the system's loader does not look. This imports and loads nothing."""
    for package, inside, start, name in _WHEELS:
        for root in _package_folders(package):
            folder = os.path.join(root, inside)
            for file in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
                if file.startswith(start):
                    yield name or file, os.path.join(folder, file)


for _name, _path in _libraries_in_wheels():
    call_any("suggest_library", _name, os.fsencode(_path))
