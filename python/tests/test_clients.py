"""Other libraries on Treadle's arrays. Their own results on NumPy's are the expected ones."""

import einops.array_api
import numpy as np
import pandas
import pytest
import sklearn
import xarray
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import fft, integrate, signal, special, stats
from scipy.cluster import vq
from sklearn import decomposition, linear_model, metrics, preprocessing

import treadle as td

SAMPLES = (np.random.default_rng(0).random((512, 4)) * [1, 2, 4, 8] + 0.5).astype(np.float32)
# Both libraries branch on a few flags and counts.
FLAG_BYTES = 64

ON_THE_DEVICE = {
    "zscore": stats.zscore,
    "skew": stats.skew,
    "ttest_ind": lambda x: stats.ttest_ind(x[:, 0], x[:, 1]).statistic,
    "softmax": lambda x: special.softmax(x, axis=1),
    "erf": special.erf,
    "rfft": lambda x: fft.rfft(x, axis=0, norm="ortho"),
    "fftconvolve": lambda x: signal.fftconvolve(x[:, 0], x[:16, 1]),
    "trapezoid": lambda x: integrate.cumulative_trapezoid(x, axis=0),
    "whiten": vq.whiten,
    "StandardScaler": lambda x: preprocessing.StandardScaler().fit_transform(x),
    "MinMaxScaler": lambda x: preprocessing.MinMaxScaler().fit_transform(x),
    "MaxAbsScaler": lambda x: preprocessing.MaxAbsScaler().fit_transform(x),
    "Normalizer": lambda x: preprocessing.Normalizer().fit_transform(x),
    "r2_score": lambda x: metrics.r2_score(x[:, :2], x[:, 2:], multioutput="raw_values"),
}


def pca(solver, **options):
    return lambda x: decomposition.PCA(2, svd_solver=solver, random_state=0, **options).fit_transform(x)


DECOMPOSING = {
    "PCA covariance": pca("covariance_eigh"),
    "PCA full": pca("full"),
    "PCA randomized": pca("randomized", power_iteration_normalizer="QR"),
    "Ridge": lambda x: linear_model.Ridge(solver="svd").fit(x[:, :3], x[:, 3]).predict(x[:, :3]),
}


def counted_run(function, device):
    """Checks the result, and gives what the call added to each counter."""
    expected = function(SAMPLES.astype(np.float64))
    x = td.asarray(SAMPLES, device=device)
    before = td.counters()
    with sklearn.config_context(array_api_dispatch=True):
        result = function(x)
    assert isinstance(result, td.Array) and result.device == device
    td.eval(result)
    added = {name: total - before[name] for name, total in td.counters().items()}
    np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-4, atol=1e-4)
    assert added["launches"] > 0
    return added


@pytest.mark.parametrize("name", ON_THE_DEVICE)
def test_the_input_is_not_read_back(name):
    assert counted_run(ON_THE_DEVICE[name], "interpreter")["readback_bytes"] <= FLAG_BYTES


def test_a_scaler_runs_on_each_device(device):
    assert counted_run(ON_THE_DEVICE["MinMaxScaler"], device)["readback_bytes"] <= FLAG_BYTES


@pytest.mark.parametrize("name", DECOMPOSING)
def test_a_solver_decomposes_the_samples_on_their_device(name):
    assert counted_run(DECOMPOSING[name], "interpreter")["readback_bytes"] <= FLAG_BYTES


def test_xarray_keeps_our_arrays_through_rolling_windows(device):
    def work(items):
        data = xarray.DataArray(items, dims=("t", "x"))
        return (data - data.mean("t")).rolling(t=5, min_periods=1).mean().where(data > 1).max("x").data

    found = work(td.asarray(SAMPLES, device=device))
    assert found.device == device
    np.testing.assert_allclose(np.asarray(found), work(SAMPLES), atol=1e-5)


def test_einops_rearranges_and_reduces_on_the_device(device):
    def work(x):
        return einops.array_api.reduce(einops.array_api.rearrange(x, "(a b) c -> c a b", b=8), "c a b -> a c", "max")

    found = work(td.asarray(SAMPLES, device=device))
    assert found.device == device and found.tolist() == work(SAMPLES).tolist()


def test_pandas_and_matplotlib_read_our_arrays():
    def picture(x):
        canvas = FigureCanvasAgg(Figure((2, 2), 32))
        axes = canvas.figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.imshow(x[:8], aspect="auto")
        axes.plot(x[:8, 0], x[:8, 1])
        axes.scatter(x[:8, 1], x[:8, 2], c=x[:8, 3])
        axes.axhline(x[0].max())
        canvas.draw()
        return bytes(canvas.buffer_rgba())

    x = td.asarray(SAMPLES)
    assert pandas.DataFrame(x).assign(more=x[:, 0] * 2).equals(pandas.DataFrame(SAMPLES).assign(more=SAMPLES[:, 0] * 2))
    assert picture(x) == picture(SAMPLES)
