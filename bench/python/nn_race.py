"""Times td.nn, Treadle's own products and GPT-2 beside PyTorch, and checks each result against PyTorch's.

    python bench/python/nn_race.py --devices cuda,webgpu --peer cuda [--gpt2 FOLDER] [--only attention]
    taskset -c 0 python bench/python/nn_race.py --cpu-time

A GPU peer gets large f16 operands, and the CPU smaller f32 ones. GPT-2 needs `transformers`; see examples/gpt2.py.
"""

import argparse
import functools
import runpy
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

import treadle as td

# Each distinct convolution of ResNet-50: the input's side and channels, the outputs, window and stride, and how often.
RESNET = [
    (224, 3, 64, 7, 2, 1), (56, 64, 64, 1, 1, 1), (56, 64, 64, 3, 1, 3), (56, 64, 256, 1, 1, 4), (56, 256, 64, 1, 1, 2),
    (56, 256, 128, 1, 1, 1), (56, 128, 128, 3, 2, 1), (56, 256, 512, 1, 2, 1), (28, 128, 512, 1, 1, 4),
    (28, 512, 128, 1, 1, 3), (28, 128, 128, 3, 1, 3), (28, 512, 256, 1, 1, 1), (28, 256, 256, 3, 2, 1),
    (28, 512, 1024, 1, 2, 1), (14, 256, 1024, 1, 1, 6), (14, 1024, 256, 1, 1, 5), (14, 256, 256, 3, 1, 5),
    (14, 1024, 512, 1, 1, 1), (14, 512, 512, 3, 2, 1), (14, 1024, 2048, 1, 2, 1), (7, 512, 2048, 1, 1, 3),
    (7, 2048, 512, 1, 1, 2), (7, 512, 512, 3, 1, 2),
]  # fmt: skip
ODD_PRODUCTS = [
    (1, 4096, 4096), (16, 4096, 4096), (4096, 4096, 16), (1000, 1000, 1000), (4097, 511, 257), (77, 768, 3072),
    (50257, 768, 8), (128, 16384, 128),
]  # fmt: skip


class Case(NamedTuple):
    """Cases of one name are added up."""

    name: str
    shapes: list[tuple[int, ...]]
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    flops: float = 0
    repeats: int = 1
    dtype: str | None = None
    # Lays the operands out as PyTorch prefers, before the timing.
    arrange: Callable[..., Any] = lambda *operands: operands


def product_cases(is_large: bool) -> Iterator[Case]:
    for dtype in ("float16", "bfloat16") if is_large else ("float32",):
        for n in (4096, 8192) if is_large else (1024,):
            yield Case(f"product {n} {dtype}", [(n, n)] * 2, td.matmul, torch.matmul, 2 * n**3, dtype=dtype)
    if is_large:
        unit = torch.ones((), device="cuda")
        yield Case(
            "product 8192 float8_e4m3fn",
            [(8192, 8192)] * 2,
            lambda a, b: (a @ b.T).astype(td.bfloat16),
            lambda a, b: torch._scaled_mm(a, b.T, unit, unit, out_dtype=torch.bfloat16),
            2 * 8192**3,
            dtype="float8_e4m3fn",
        )
    for m, k, n in ODD_PRODUCTS:
        yield Case(
            f"product {m}x{k}x{n}, bias, relu",
            [(m, k), (k, n), (n,)],
            lambda a, b, bias: td.maximum(a @ b + bias, 0),
            lambda a, b, bias: torch.addmm(bias, a, b).relu_(),
            2 * m * k * n,
        )


def attention_cases(is_large: bool) -> Iterator[Case]:
    heads, length = (32, 8192) if is_large else (4, 2048)
    for name, queries, key_heads, width, causal in [
        ("", length, heads, 128, False),
        (", causal", length, heads, 128, True),
        (", causal, width 64", length, heads, 64, True),
        (", decoding", 1, heads, 128, False),
        (", decoding, 4 queries a key", 1, heads // 4, 128, False),
    ]:
        keys = (1, key_heads, length if queries > 1 else 4 * length, width)
        yield Case(
            f"attention {keys[2]}{name}",
            [(1, heads, queries, width), keys, keys],
            functools.partial(td.nn.attention, causal=causal),
            functools.partial(functional.scaled_dot_product_attention, is_causal=causal, enable_gqa=key_heads < heads),
            (2 if causal else 4) * heads * queries * keys[2] * width,
        )


def convolution(name: str, batch: int, layer: tuple[int, ...], groups: int = 1) -> Case:
    side, inputs, outputs, window, stride, repeats = layer
    options: dict[str, Any] = {"stride": stride, "padding": window // 2, "groups": groups}
    return Case(
        name,
        [(batch, side, side, inputs), (window, window, inputs // groups, outputs)],
        functools.partial(td.nn.conv2d, **options),
        lambda x, w: functional.conv2d(x, w, **options).permute(0, 2, 3, 1),
        2 * batch * (side // stride) ** 2 * window**2 * inputs // groups * outputs,
        repeats,
        arrange=lambda x, w: (
            x.permute(0, 3, 1, 2),
            w.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last),
        ),
    )


def image_cases(is_large: bool) -> Iterator[Case]:
    batch = 128 if is_large else 4
    yield from (convolution("conv2d of ResNet-50", batch, layer) for layer in RESNET)
    yield convolution("conv2d, depthwise", batch, (56, 144, 144, 3, 1, 1), 144)
    yield Case(
        "max_pool2d",
        [(batch, 112, 112, 64)],
        lambda x: td.nn.max_pool2d(x, 3, 2, 1),
        lambda x: functional.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1).permute(0, 2, 3, 1),
    )


def row_cases(is_large: bool) -> Iterator[Case]:
    rows, row = (65536 if is_large else 1024, 4096), (4096,)
    yield Case("softmax", [rows], td.nn.softmax, lambda x: x.softmax(-1))
    yield Case("layer_norm", [rows, row, row], td.nn.layer_norm, lambda x, w, b: functional.layer_norm(x, row, w, b))
    yield Case("rms_norm", [rows, row], td.nn.rms_norm, lambda x, w: functional.rms_norm(x, row, w, 1e-5))


class Race:
    def __init__(self, devices: list[str], peer: str, clock: Callable[[], float]) -> None:
        self.devices, self.peer, self.clock = devices, peer, clock
        self.dtype = "float32" if peer == "cpu" else "float16"

    def seconds(self, *works: Callable[[], Any]) -> list[float]:
        """For each, the median of five batches of calls, each of which takes 20 ms or more and then waits for the device.

        They take turns, since a GPU's clock falls as it warms.
        """

        def batch(work: Callable[[], Any], calls: int) -> float:
            begin = self.clock()
            for _ in range(calls):
                if isinstance(result := work(), td.Array):
                    td.eval(result)
            td.synchronize()
            if self.peer != "cpu":
                torch.cuda.synchronize()
            return (self.clock() - begin) / calls

        counts = [1 + int(0.02 / min(batch(work, 1), batch(work, 4))) for work in works]
        rounds = [[batch(work, calls) for work, calls in zip(works, counts, strict=True)] for _ in range(5)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def run(self, case: Case) -> list[float]:
        """The peer's seconds, and then each device's."""
        dtype = case.dtype or self.dtype
        torch.manual_seed(0)
        data = [torch.randn(shape, device=self.peer).to(getattr(torch, dtype)) for shape in case.shapes]
        theirs = case.arrange(*data)
        works = [functools.partial(case.theirs, *theirs)]
        for device in self.devices:
            ours = [copied(x, device) for x in data]
            assert_near(case.ours(*ours), copied(case.theirs(*theirs), device), dtype)
            works.append(functools.partial(case.ours, *ours))
        return self.seconds(*works)

    def report(self, name: str, times: list[float], flops: float = 0) -> None:
        line = f"{name:40} PyTorch {1e3 * times[0]:9.3f} ms"
        for device, seconds in zip(self.devices, times[1:], strict=True):
            line += f" | {device} {1e3 * seconds:9.3f} ms {times[0] / seconds:5.2f}x"
            line += f" {flops / seconds / 1e9:9.1f} GFLOP/s" if flops else ""
        print(line, flush=True)

    def quantized(self) -> None:
        """A vector times weights that are too large for any cache. A copy moves twice its bytes."""
        shape = (16384, 32768) if self.peer != "cpu" else (8192, 16384)
        for device in self.devices:
            rng = td.random.default_rng(1, device=device)
            x = rng.standard_normal(shape[0], td.float32).astype(self.dtype)
            for bits in 4, 8:
                w = td.nn.quantize(rng.standard_normal(shape, td.float32).astype(self.dtype), bits, 128)
                td.eval(x, *w[:3])
                expected = x.astype(td.float32) @ td.nn.dequantize(w).astype(td.float32)
                assert_near(td.nn.quantized_matmul(x, w), expected, self.dtype)
                source = torch.ones(w.codes.size, dtype=torch.int32, device=self.peer)
                ours, theirs = self.seconds(
                    functools.partial(td.nn.quantized_matmul, x, w),
                    functools.partial(torch.empty_like(source).copy_, source),
                )
                rate, copy = sum(part.nbytes for part in w[:3]) / ours, 2 * w.codes.nbytes / theirs
                print(
                    f"{f'quantized_matmul, {bits} bits':40} {device} {rate / 1e9:.1f} GB/s, {rate / copy:.2f} of a copy's"
                )

    def gpt2(self, folder: Path, count: int = 32) -> None:
        """A decoding step after 128 tokens, with the choice of the next token and its readback."""
        import transformers

        # cuDNN's attention builds a new plan for each length, which takes longer than the step.
        torch.backends.cuda.enable_cudnn_sdp(False)
        peer = transformers.GPT2LMHeadModel.from_pretrained(folder).to(self.peer, getattr(torch, self.dtype))
        prompt = np.random.default_rng(1).integers(0, peer.config.vocab_size, 128).tolist()

        def theirs() -> Iterator[tuple[int, Any]]:
            tokens, cache = torch.tensor([prompt], device=self.peer), None
            while True:
                output = peer(tokens, past_key_values=cache, use_cache=True)
                tokens, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
                yield int(tokens), output.logits[0, -1]

        def timed(steps: Iterator[tuple[int, Any]]) -> tuple[float, Any]:
            logits = [next(steps)[1] for _ in range(4)]
            stamps = [self.clock() for _ in zip(range(count), steps, strict=False)]
            return float(np.median(np.diff(stamps))), logits[0]

        model = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "gpt2.py"))["GPT2"]
        their_seconds, expected = timed(theirs())
        for bits in None, 8, 4:
            runs = [
                timed(model(folder, device, self.dtype, bits).generate(prompt, count + 4)) for device in self.devices
            ]
            for _, logits in [] if bits else runs:
                assert_near(logits, copied(expected, logits.device), self.dtype)
            self.report(
                "GPT-2 decoding" + (f", ours in {bits} bits" if bits else ""),
                [their_seconds] + [run[0] for run in runs],
            )


def copied(x: torch.Tensor, device: Any) -> td.Array:
    copy = td.asarray(td.from_dlpack(x.contiguous()), device=device, copy=True)
    td.eval(copy)
    return copy


def assert_near(result: td.Array, expected: td.Array, dtype: str) -> None:
    allowed = {"float32": 1e-4, "float16": 1e-2}.get(dtype, 4e-2) * float(abs(expected).max())
    error = float(abs(result.astype(td.float32) - expected).max())
    if result.shape != expected.shape or not error <= allowed:
        raise AssertionError(f"a result of {result.shape} is off by {error}, and {allowed} is allowed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--peer", default="cpu", help="PyTorch's device")
    parser.add_argument("--only", default="", help="the starts of the names to run, with semicolons between")
    parser.add_argument("--cpu-time", action="store_true", help="for cores that other programs share")
    parser.add_argument("--gpt2", type=Path, help="a folder with the model")
    options = parser.parse_args()
    td.set_vendor_libraries(False)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    race = Race(options.devices.split(","), options.peer, time.process_time if options.cpu_time else time.perf_counter)
    wanted = tuple(options.only.split(";"))
    families = product_cases, attention_cases, image_cases, row_cases
    cases = [case for family in families for case in family(options.peer != "cpu") if case.name.startswith(wanted)]
    for name in dict.fromkeys(case.name for case in cases):
        own = [case for case in cases if case.name == name]
        times = np.sum([np.multiply(race.run(case), case.repeats) for case in own], 0)
        race.report(name, times.tolist(), sum(case.flops * case.repeats for case in own))
    if "quantized_matmul".startswith(wanted):
        race.quantized()
    if options.gpt2 and "GPT-2".startswith(wanted):
        race.gpt2(options.gpt2)


if __name__ == "__main__":
    main()
