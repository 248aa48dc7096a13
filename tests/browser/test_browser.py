"""Exported plans and the example page, in headless Chromium. ctest names the browser and the build."""

import functools
import http.server
import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from pages import BUILD, examples, run_compiled

import treadle as td

RNG = np.random.default_rng(1)
KEYS = RNG.integers(0, 2**32, 99_999, dtype=np.uint32)
IMAGE = bytes(300_000) + Path(__file__).read_bytes() * 600 + RNG.bytes(6_000_001)
QUIET = [
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--disable-dev-shm-usage",
    "--disable-gpu-watchdog",
]
WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-unsafe-swiftshader"]


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self):
        self.server.results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


@pytest.fixture(scope="module")
def site():
    # In the build tree, since a browser that is packaged as a snap has a /tmp of its own.
    page = BUILD / "examples/browser"
    folder = page.with_name("browser-test")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(page, folder)
    shutil.copy(Path(__file__).with_name("checks.js"), folder)
    (folder / "checks.html").write_text('<!doctype html><body><script type="module" src="checks.js"></script>')
    (folder / "later.json").write_text('{"format": "treadle-plan", "version": 2}')
    (folder / "keys.bin").write_bytes(KEYS.tobytes())
    (folder / "image.bin").write_bytes(IMAGE)
    (folder / "manual.js").write_text(*examples("docs/guides/browser.md", "js"))
    run_compiled("cpp", *examples("docs/guides/browser.md", "cpp"), folder)
    return folder


def visit(site, flags):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=site)) as server:
        server.results = queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [os.environ["TREADLE_BROWSER"], *QUIET, *flags, f"--user-data-dir={site}/profile{len(flags)}"]
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        page = f"http://127.0.0.1:{server.server_port}/checks.html"
        with subprocess.Popen([*command, page], start_new_session=True) as browser:
            try:
                results = server.results.get(timeout=600)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    assert "error" not in results, results["error"]
    return results


@pytest.fixture(scope="module")
def results(site):
    return visit(site, WEBGPU)


def test_a_kernel_a_sort_and_a_scan_give_the_native_results(results):
    for run, (count, factor) in zip(
        results["ranking"]["runs"], [(KEYS.size, 2654435761), (777, 1), (0, 1)], strict=True
    ):
        scrambled = KEYS[:count] * np.uint32(factor) + np.resize(np.uint32([2, 3, 5]), count)
        keys = td.sort(td.asarray(scrambled, device="cpu"))
        assert run["keys"] == keys.tolist() == sorted(scrambled.tolist())
        assert run["sums"] == td.cumsum(keys, dtype=td.uint32).tolist()


def test_the_manuals_example_prints_what_it_says(results):
    assert results["manual"] == [10, 30, 60]


def test_mistakes_are_named(results):
    causes = ["capacity", "cannot be -1", "takes a Uint32Array", 'no buffer "toString"', "HTTP 404", "newer treadle.js"]
    for message, cause in zip(results["ranking"]["refusals"], [*causes, "destroyed"], strict=True):
        assert cause in message


def test_the_page_maps_a_dropped_file(results):
    page = results["page"]
    assert page["status"].startswith(f"<b>image.bin: {len(IMAGE):,} bytes")
    expected = td.bytes.block_entropy(td.asarray(IMAGE, device="cpu"), page["cell"])
    np.testing.assert_allclose(page["entropies"], np.asarray(expected), atol=1e-4)
    assert page["pixels"] == [13, 17, 38, 255]


def test_the_page_says_when_webgpu_is_missing(site):
    assert "WebGPU" in visit(site, ["--disable-gpu", "--disable-software-rasterizer"])["greeting"]
