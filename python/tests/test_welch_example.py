"""examples/welch.py, run as a user would."""

import runpy
import sys
from pathlib import Path

import numpy as np
import scipy.signal

import treadle as td

EXAMPLE = Path(__file__).parents[2] / "examples" / "welch.py"


def test_no_gap_leaks_into_another_frame_or_channel(tmp_path, monkeypatch, capsys):
    recording = tmp_path / "sensors.npy"
    monkeypatch.setattr(sys, "argv", ["welch.py", "--make", str(recording), "--out", str(tmp_path), "--device", "cpu"])
    example = runpy.run_path(str(EXAMPLE), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].endswith("strongest at 64 Hz")
    assert lines[7].endswith("dead")
    assert (tmp_path / "spectrogram.png").read_bytes().startswith(b"\x89PNG")

    samples = np.load(recording)
    frames = scipy.signal.spectrogram(samples.astype(np.float64), 2048, "hann", 512, 256)[2]
    spectra = np.load(tmp_path / "spectra.npy")
    assert np.isnan(spectra[7]).all()
    np.testing.assert_allclose(np.delete(spectra, 7, 0), np.nanmean(np.delete(frames, 7, 0), -1), 1e-5)

    has_gap = np.isnan(frames[:, :256, :510]).reshape(16, 256, 255, 2).any(-1)
    np.testing.assert_array_equal(
        np.isnan(np.asarray(example["panels"](td.asarray(samples, device="cpu"), 2048))), has_gap
    )
