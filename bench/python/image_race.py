"""Times a Gaussian filter of 8192 x 8192 f32 beside CuPy's or SciPy's, and checks it.

python bench/python/image_race.py --devices cuda,webgpu --peer cupy
"""

import argparse
import functools
from typing import Any

import contenders
import numpy as np
import workloads

import treadle as td


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--peer", choices=("scipy", "cupy"), default="scipy")
    options = parser.parse_args()
    data = workloads.uniform(8192 * 8192).reshape(8192, 8192)
    if options.peer == "cupy":
        import cupyx.scipy as theirs
    else:
        import scipy as theirs

    def blur(sigma: float, library: Any, _: Any, x: Any) -> Any:
        return library.ndimage.gaussian_filter(x, sigma)

    for sigma in (1, 3, 10):
        peer = contenders.PEERS["cupy" if options.peer == "cupy" else "numpy"](
            functools.partial(blur, sigma, theirs), data
        )
        expected = peer.to_host(peer.run()[::61])
        their_seconds = contenders.median_seconds(peer.run, 2, 0.05)
        for device in options.devices.split(","):
            ours = contenders.treadle(functools.partial(blur, sigma, td), data, device)
            np.testing.assert_allclose(np.asarray(ours.run()[::61]), expected, atol=1e-6)
            seconds = contenders.median_seconds(ours.run, seconds=0.05)
            print(f"sigma {sigma:2} {device:7}{1e3 * seconds:9.3f} ms {their_seconds / seconds:6.2f}x {options.peer}")


if __name__ == "__main__":
    main()
