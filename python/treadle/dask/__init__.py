"""Treadle on many machines: its arrays as the chunks of Dask's, and byte work on files too large for one.

client.register_plugin(treadle.dask.Devices("cuda"))  # One GPU for each worker.
x = treadle.dask.asarray(dask.array.from_zarr(path))
hits = treadle.dask.search("disk.img", ["BEGIN", "END"]).compute()
"""

from importlib import import_module

try:
    import_module("dask.array")
    import_module("distributed")
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"treadle.dask needs the package {error.name}: pip install 'dask[array,distributed]'", name=error.name
    ) from error

from treadle.dask._chunks import *
from treadle.dask._entropy import *
from treadle.dask._search import *
from treadle.dask._spans import from_file as from_file
from treadle.dask._workers import *
