"""Filter design and analysis, which are small work for the host, are SciPy's functions under the same names."""

import importlib
from typing import Any

_DESIGN = {
    "bessel", "besselap", "bilinear", "bilinear_zpk", "buttap", "butter", "buttord", "cheb1ap", "cheb1ord", "cheb2ap",
    "cheb2ord", "cheby1", "cheby2", "cont2discrete", "ellip", "ellipap", "ellipord", "findfreqs", "firls", "firwin",
    "firwin2", "firwin_2d", "freqs", "freqs_zpk", "freqz", "freqz_sos", "freqz_zpk", "gammatone", "group_delay",
    "iircomb", "iirdesign", "iirfilter", "iirnotch", "iirpeak", "kaiser_atten", "kaiser_beta", "kaiserord",
    "lfilter_zi", "lfiltic", "lp2bp", "lp2bp_zpk", "lp2bs", "lp2bs_zpk", "lp2hp", "lp2hp_zpk", "lp2lp", "lp2lp_zpk",
    "minimum_phase", "normalize", "remez", "savgol_coeffs", "sos2tf", "sos2zpk", "sosfilt_zi", "sosfreqz", "ss2tf",
    "ss2zpk", "tf2sos", "tf2ss", "tf2zpk", "zpk2sos", "zpk2ss", "zpk2tf",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _DESIGN:
        raise AttributeError(f"module 'treadle.signal' has no attribute {name!r}")
    try:
        return getattr(importlib.import_module("scipy.signal"), name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"treadle.signal.{name} is SciPy's; install scipy", name="scipy") from error
