"""Times Fourier transforms, welch, sosfilt and convolution beside their peers, and checks each result against theirs.

    signal_race.py --devices cuda,webgpu    # Beside PyTorch, which calls cuFFT, and CuPy.
    signal_race.py --devices cpu            # Beside SciPy.

A speed is the peer's time over ours. "queued" is a call's share of 20 that are submitted together, and "single" is one
call and its wait.
"""

import argparse
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from contenders import median_seconds

import treadle as td

QUEUED = 20
FRAME = 4096
# Butterworth's low-pass of order 8, at a fifth of the Nyquist frequency.
SECTIONS = np.array(
    [
        [2.39596441e-05, 4.79192882e-05, 2.39596441e-05, 1, -1.02635147, 0.26864019],
        [1, 2, 1, 1, -1.08685846, 0.34343094],
        [1, 2, 1, 1, -1.21972537, 0.50766347],
        [1, 2, 1, 1, -1.45157959, 0.79425105],
    ],
    np.float32,
)


class Peer(NamedTuple):
    name: str
    upload: Callable[[Any], Any]
    wait: Callable[[], Any]
    download: Callable[[Any], Any]


class Race(NamedTuple):
    name: str
    shape: tuple[int, ...]
    dtype: str
    ours: Callable[[Any], Any]
    peer: Peer
    theirs: Callable[[Any], Any]


def gpu_races() -> Iterator[Race]:
    import cupy as cp
    import cupyx.scipy.signal as cusignal
    import torch as th

    torch = Peer("PyTorch", lambda x: th.from_numpy(x).cuda(), th.cuda.synchronize, lambda x: x.cpu().numpy())
    cupy = Peer("CuPy", cp.asarray, cp.cuda.Device().synchronize, cp.asnumpy)
    window = th.hann_window(FRAME, device="cuda")
    scale = th.tensor([1] + [2] * (FRAME // 2 - 1) + [1], device="cuda") / (window**2).sum()
    sections = cp.asarray(SECTIONS)

    def torch_welch(x: Any) -> Any:
        frames = x.unfold(-1, FRAME, FRAME // 2)
        return th.nanmean(th.fft.rfft((frames - frames.mean(-1, keepdim=True)) * window).abs() ** 2, 1) * scale

    def welch(x: td.Array) -> td.Array:
        return td.signal.welch(x, nperseg=FRAME, skip_nan=True)[1]

    yield Race("fft", (65_536, 1024), "complex64", td.fft.fft, torch, th.fft.fft)
    yield Race("fft", (2**24,), "complex64", td.fft.fft, torch, th.fft.fft)
    yield Race("welch", (16, 15_360_000), "float32", welch, torch, torch_welch)
    sosfilt = functools.partial(td.signal.sosfilt, SECTIONS)
    yield Race("sosfilt", (2**26,), "float32", sosfilt, cupy, functools.partial(cusignal.sosfilt, sections))


def cpu_races() -> Iterator[Race]:
    import scipy.fft
    import scipy.signal

    peer = Peer("SciPy", np.asarray, lambda: None, np.asarray)
    for name, shape, dtype in [
        ("fft", (4096, 1024), "complex64"),
        ("fft", (4096, 1024), "complex128"),
        ("fft", (2**22,), "complex64"),
        ("fft", (1_000_003,), "complex128"),
        ("rfft", (1024, 4096), "float32"),
        ("irfft", (1024, 2049), "complex64"),
        ("fft2", (2048, 2048), "complex64"),
    ]:
        yield Race(name, shape, dtype, getattr(td.fft, name), peer, getattr(scipy.fft, name))
    for name, shape, sides in [
        ("convolve", (2**22,), (9,)),
        ("convolve", (2**22,), (101,)),
        ("convolve", (2**22,), (4097,)),
        ("convolve2d", (1024, 1024), (7, 7)),
    ]:
        taps = noise(sides, "float32")
        ours, theirs = (functools.partial(getattr(module, name), in2=taps) for module in (td.signal, scipy.signal))
        yield Race(f"{name} by {sides}", shape, "float32", ours, peer, theirs)


def noise(shape: tuple[int, ...], dtype: str) -> Any:
    part = np.finfo(dtype).dtype
    parts = np.dtype(dtype).itemsize // part.itemsize
    return (np.random.default_rng(0).random((*shape[:-1], parts * shape[-1]), part) - 0.5).view(dtype)


def milliseconds(start: Callable[[], Any], wait: Callable[[], Any], queued: int) -> float:
    def run() -> None:
        for _ in range(queued):
            start()
        wait()

    return 1e3 * median_seconds(run, 3, 0.1) / queued


def run_race(race: Race, devices: list[str]) -> None:
    data = noise(race.shape, race.dtype)
    theirs = functools.partial(race.theirs, race.peer.upload(data))
    expected = race.peer.download(theirs())
    counts = {"single": 1} if race.peer.name == "SciPy" else {"queued": QUEUED, "single": 1}
    peer_times = {kind: milliseconds(theirs, race.peer.wait, count) for kind, count in counts.items()}
    print(f"{race.name}, {race.shape} {race.dtype}")
    print(f"  {race.peer.name:8}", "  ".join(f"{kind} {time:.3f} ms" for kind, time in peer_times.items()))
    for device in devices:
        x = td.asarray(data, device=device)
        error = np.linalg.norm(np.asarray(race.ours(x)) - expected) / np.linalg.norm(expected)
        if not error < 100 * np.finfo(race.dtype).eps:
            raise SystemExit(f"{device} differs by {error:.1e}")

        def start(x: td.Array = x) -> None:
            td.eval(race.ours(x))

        times = {kind: milliseconds(start, td.synchronize, count) for kind, count in counts.items()}
        cells = (f"{kind} {time:.3f} ms, speed {peer_times[kind] / time:.2f}" for kind, time in times.items())
        print(f"  {device:8}", "  ".join(cells), f" differs by {error:.1e}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cpu", help="cpu, or GPUs with commas between")
    parser.add_argument("--only", default="", help="the workloads whose names hold this")
    options = parser.parse_args()
    td.set_strict(True)
    for race in cpu_races() if options.devices == "cpu" else gpu_races():
        if options.only in race.name:
            run_race(race, options.devices.split(","))


if __name__ == "__main__":
    main()
