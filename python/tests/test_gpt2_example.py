"""examples/gpt2.py on a tiny random model, against NumPy's float64 with no cache."""

import json
import runpy
from pathlib import Path

import nn_references as references
import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "gpt2.py"
WIDTH, HEADS, LAYERS, POSITIONS, VOCABULARY = 24, 3, 2, 16, 51


def random_weights():
    shapes = {"wte.weight": (VOCABULARY, WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
    layer = {
        "ln_1": (WIDTH,), "attn.c_attn": (WIDTH, 3 * WIDTH), "attn.c_proj": (WIDTH, WIDTH),
        "ln_2": (WIDTH,), "mlp.c_fc": (WIDTH, 4 * WIDTH), "mlp.c_proj": (4 * WIDTH, WIDTH),
    }  # fmt: skip
    modules = {f"h.{k}.{name}": shape for k in range(LAYERS) for name, shape in layer.items()} | {"ln_f": (WIDTH,)}
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    rng = np.random.default_rng(1)
    return {name: rng.normal(0, 0.4, shape).astype("<f4") for name, shape in shapes.items()}


def write_model(folder, weights):
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for name, tensor in weights.items():
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [end, end := end + tensor.nbytes]}
    text = json.dumps(header).encode()
    tensors = b"".join(tensor.tobytes() for tensor in weights.values())
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + tensors)
    config = {"n_embd": WIDTH, "n_head": HEADS, "n_layer": LAYERS, "n_positions": POSITIONS, "layer_norm_epsilon": 1e-5}
    (folder / "config.json").write_text(json.dumps(config))


def all_logits(weights, tokens):
    def linear(name, x):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def norm(name, x):
        return references.layer_norm(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    x = weights["wte.weight"][tokens].astype(np.float64) + weights["wpe.weight"][: len(tokens)]
    for k in range(LAYERS):
        parts = np.split(linear(f"h.{k}.attn.c_attn", norm(f"h.{k}.ln_1", x)), 3, -1)
        heads = references.attention(*(np.stack(np.split(part, HEADS, -1))[None] for part in parts), causal=True)
        x = x + linear(f"h.{k}.attn.c_proj", np.concatenate(heads[0], -1))
        h = linear(f"h.{k}.mlp.c_fc", norm(f"h.{k}.ln_2", x))
        x = x + linear(f"h.{k}.mlp.c_proj", h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3))))
    return norm("ln_f", x) @ weights["wte.weight"].T


@pytest.mark.slow_on_lavapipe
def test_decoding_replays_one_trace_and_gives_the_logits_of_a_whole_pass(device, tmp_path):
    weights = random_weights()
    write_model(tmp_path, weights)
    model = runpy.run_path(str(EXAMPLE))["GPT2"](tmp_path, device)
    prompt = [3, 50, 0, 17, 17, 8, 21]
    tokens, logits = zip(*model.generate(prompt, 9), strict=True)
    expected = all_logits(weights, [*prompt, *tokens])[len(prompt) - 1 : -1]
    np.testing.assert_allclose([np.asarray(row) for row in logits], expected, atol=2e-5)
    assert list(tokens) == expected.argmax(-1).tolist()
    assert model.decode.statistics().replays == 7
