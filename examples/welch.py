"""From a recording of many sensors to their spectra and a picture of them.

    python examples/welch.py --make sensors.npy    # First writes a recording to try it on.
    python examples/welch.py sensors.npy --rate 2048 --out results

The recording has a row for each channel, and NaN where a sample is missing. A frame that holds NaN is left out of its
channel's spectrum and is grey in the picture. No other frame and no other channel sees it.
"""

import argparse
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

import treadle as td

FRAME = 512
PANEL = 256  # Pixels along time and along frequency.
PANELS_ACROSS = 4
DECIBELS_SHOWN = 50
COLOURS = np.array([[8, 8, 40], [70, 30, 130], [200, 60, 100], [250, 160, 40], [255, 250, 200]])
GREY = 128


def make_recording(path: Path, rate: float) -> None:
    """16 channels of noise, each with a tone of its own and all with a rising whistle. Three have faults."""
    rng = np.random.default_rng(0)
    time = np.arange(2**17) / rate
    tones = rate / 32 * (1 + 0.75 * np.arange(16))[:, None]
    whistle = 0.7 * np.sin(2 * np.pi * 0.22 * rate * time**2 / time[-1])
    channels = rng.standard_normal((16, time.size)) + 3 * np.sin(2 * np.pi * tones * time) + whistle
    channels[2, 30_000:42_000] = np.nan
    channels[2, rng.integers(0, time.size, 12)] = np.nan
    channels[7] = np.nan
    channels[13] += 1e6
    np.save(path, channels.astype(np.float32))


def panels(samples: td.Array, rate: float) -> td.Array:
    """Each channel's spectrogram in decibels, with neighbouring frames averaged to fit a panel."""
    _, _, power = td.signal.spectrogram(samples, rate, "hann", FRAME, FRAME // 2)
    channels, _, frames = power.shape
    each = -(-frames // PANEL)
    columns = power[:, :PANEL, : frames // each * each].reshape(channels, PANEL, -1, each).mean(axis=-1)
    return 10 * td.log10(columns[:, ::-1])


def picture(decibels: Any) -> Any:
    """The panels in rows, with time to the right and frequency upwards."""
    top = np.max(decibels, initial=-300, where=np.isfinite(decibels))
    heat = (decibels - top) / DECIBELS_SHOWN + 1
    pixels = np.stack([np.interp(heat, np.linspace(0, 1, len(COLOURS)), part) for part in COLOURS.T], axis=-1)
    pixels[np.isnan(decibels)] = GREY
    framed = np.pad(pixels, [(0, -len(pixels) % PANELS_ACROSS), (3, 3), (3, 3), (0, 0)], constant_values=255)
    rows = [np.hstack(row) for row in framed.reshape(-1, PANELS_ACROSS, *framed.shape[1:])]
    return np.vstack(rows).astype(np.uint8)


def write_png(path: Path, pixels: Any) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    lines = zlib.compress(b"".join(b"\0" + line.tobytes() for line in pixels))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", lines) + chunk(b"IEND", b""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", type=Path, help="a .npy file of the shape (channels, samples)")
    parser.add_argument("--make", action="store_true", help="write a made-up recording there first")
    parser.add_argument("--rate", type=float, default=2048, help="samples a second")
    parser.add_argument("--out", type=Path, default=Path(), help="the folder for spectra.npy and spectrogram.png")
    parser.add_argument("--device")
    options = parser.parse_args()
    if options.make:
        if options.recording.exists():
            parser.error(f"{options.recording} exists; leave --make out to read it")
        make_recording(options.recording, options.rate)

    samples = td.load(options.recording, device=options.device)
    if samples.ndim != 2 or samples.shape[1] < FRAME:
        parser.error(f"the recording has the shape {samples.shape}, not (channels, at least {FRAME} samples)")
    frequencies, spectra = td.signal.welch(samples, options.rate, nperseg=FRAME, skip_nan=True)
    options.out.mkdir(parents=True, exist_ok=True)
    td.save(options.out / "spectra.npy", spectra)
    write_png(options.out / "spectrogram.png", picture(np.asarray(panels(samples, options.rate))))

    missing = td.mean(td.isnan(samples), axis=1).tolist()
    peaks = frequencies[td.argmax(spectra, axis=1)].tolist()
    for channel, is_live in enumerate((td.max(spectra, axis=1) > 0).tolist()):
        finding = f"strongest at {peaks[channel]:g} Hz" if is_live else "dead"
        print(f"channel {channel:2}: {missing[channel]:6.1%} missing, {finding}")
    print(f"Wrote spectra.npy and spectrogram.png in {options.out}")


if __name__ == "__main__":
    main()
