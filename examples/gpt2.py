"""Continues a text with GPT-2, from its published weights, on any device.

    hf download openai-community/gpt2 config.json model.safetensors tokenizer.json --local-dir gpt2
    python examples/gpt2.py gpt2 "The meaning of life is" [--device cuda] [--dtype float16] [--bits 8]

The tokenizer is that of the package `tokenizers`.
"""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import treadle as td

# The keys and the values of each layer, as (1, heads, positions, width).
Cache = list[tuple[td.Array, td.Array]]


def read_safetensors(path: Path) -> Iterator[tuple[str, Any]]:
    """The file is the length of a JSON header, the header, and the tensors' bytes."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            begin, end = entry["data_offsets"]
            dtype = {"F16": "<f2", "F32": "<f4"}[entry["dtype"]]
            yield name, np.frombuffer(data[start + begin : start + end], dtype).reshape(entry["shape"])


def gelu(x: td.Array) -> td.Array:
    return 0.5 * x * (1 + td.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


class GPT2:
    def __init__(self, folder: Path, device: str = "auto", dtype: str = "float32", bits: int | None = None) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.device, self.dtype = device, dtype
        self.weights: dict[str, Any] = {
            name.removeprefix("transformer."): td.asarray(tensor, dtype=dtype, device=device)
            for name, tensor in read_safetensors(folder / "model.safetensors")
            if not name.endswith((".attn.bias", ".attn.masked_bias"))  # Stored causal masks.
        }
        self.weights["head.weight"] = self.weights["wte.weight"].T
        for name, matrix in self.weights.items():
            if bits and name.endswith(("c_attn.weight", "c_proj.weight", "c_fc.weight", "head.weight")):
                self.weights[name] = td.nn.quantize(matrix, bits, 64)
        self.decode = td.compile(self.forward)

    def project(self, name: str, x: td.Array) -> td.Array:
        matrix = self.weights[f"{name}.weight"]
        return td.nn.quantized_matmul(x, matrix) if isinstance(matrix, td.nn.Quantized) else x @ matrix

    def linear(self, name: str, x: td.Array) -> td.Array:
        bias: td.Array = self.weights[f"{name}.bias"]
        return self.project(name, x) + bias

    def norm(self, name: str, x: td.Array) -> td.Array:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return td.nn.layer_norm(x, weight, bias, self.config["layer_norm_epsilon"])

    def new_cache(self) -> Cache:
        heads = self.config["n_head"]
        shape = (1, heads, self.config["n_positions"], self.config["n_embd"] // heads)

        def zeros() -> td.Array:
            return td.zeros(shape, dtype=self.dtype, device=self.device)

        return [(zeros(), zeros()) for _ in range(self.config["n_layer"])]

    def forward(self, tokens: td.Array, positions: td.Array, cache: Cache) -> td.Array:
        """Adds the tokens to the cache, and gives the logits of the token after the last."""
        # Indices that are clipped need no check, for which a write to the cache would wait.
        x = td.take(self.weights["wte.weight"], tokens, axis=0, mode="clip")
        x = x + td.take(self.weights["wpe.weight"], positions, axis=0, mode="clip")
        slots = td.arange(cache[0][0].size, dtype=td.int32, device=self.device).reshape(cache[0][0].shape)
        slots = td.take(slots, positions, axis=2, mode="clip")
        # The cache keeps its shape and the length stays on the device, so one trace serves every step.
        length = positions[-1] + 1
        for layer, (keys, values) in enumerate(cache):
            mixed = self.linear(f"h.{layer}.attn.c_attn", self.norm(f"h.{layer}.ln_1", x))
            q, k, v = mixed.reshape(1, len(tokens), 3, keys.shape[1], -1).transpose(2, 0, 3, 1, 4)
            td.put(keys, slots, k, mode="clip")
            td.put(values, slots, v, mode="clip")
            heads = td.nn.attention(q, keys, values, causal=True, key_lengths=length)
            x = x + self.linear(f"h.{layer}.attn.c_proj", heads.transpose(0, 2, 1, 3).reshape(x.shape))
            hidden = gelu(self.linear(f"h.{layer}.mlp.c_fc", self.norm(f"h.{layer}.ln_2", x)))
            x = x + self.linear(f"h.{layer}.mlp.c_proj", hidden)
        return self.project("head", self.norm("ln_f", x[-1]))

    def generate(self, prompt: Sequence[int], count: int) -> Iterator[tuple[int, td.Array]]:
        """The likeliest token at each step, with the logits that chose it."""
        if not 0 < len(prompt) <= self.config["n_positions"] - count:
            raise ValueError(f"the prompt must have a token, and at most {self.config['n_positions']} with the answer")
        if not 0 <= min(prompt) <= max(prompt) < len(self.weights["wte.weight"]):
            raise ValueError("the prompt has a token that is not in the vocabulary")
        cache = self.new_cache()
        tokens = td.asarray(prompt, dtype=td.int32, device=self.device)
        positions = td.arange(len(prompt), dtype=td.int32, device=self.device)
        for step in range(count):
            logits = (self.decode if step else self.forward)(tokens, positions, cache)
            tokens, positions = logits.argmax(keepdims=True).astype(td.int32), positions[-1:] + 1
            yield int(tokens[0]), logits


def main() -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40, help="how many to add")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--dtype", default="float32", choices=["float16", "bfloat16", "float32", "float64"])
    parser.add_argument("--bits", type=int, choices=[4, 8], help="quantize the matrices")
    options = parser.parse_args()
    tokenizer = Tokenizer.from_file(str(options.folder / "tokenizer.json"))
    model = GPT2(options.folder, options.device, options.dtype, options.bits)
    prompt = tokenizer.encode(options.prompt).ids
    print(tokenizer.decode(prompt + [token for token, _ in model.generate(prompt, options.tokens)]))


if __name__ == "__main__":
    main()
