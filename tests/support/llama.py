"""A real model server: llama.cpp's, with SmolLM2-135M-Instruct (Apache 2.0, by Hugging Face).

The model plays badly. It shows that a server which we did not write understands the agent.
"""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx
import numpy as np
import safetensors
from filelock import FileLock
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path

from tests.support.command_line import free_port
from tests.support.waiting import eventually

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template drops tools. From this one's form of a call the server makes its grammar, and
# without the examples the model would answer in prose.
TEMPLATE = """
{%- if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}
{%- for message in messages %}
{%- if tools and loop.index == 2 %}{% for action in ["check", "fold", "call"] %}<|im_start|>user
{"yourNotes":"","turn":{"type":"turn","hand":{{ loop.index }},"pot":150}}<|im_end|>
<|im_start|>assistant
<tool_call>
{"name": "play", "arguments": {"action": "{{ action }}"}}
</tool_call><|im_end|>
{% endfor %}{% endif %}<|im_start|>{{ message.role }}
{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


def model_file():
    file = user_cache_path("arena-operator-tests", ensure_exists=True) / "smollm2.gguf"
    with FileLock(f"{file}.lock"):
        if not file.exists():
            wanted = ["config.json", "tokenizer.json", "model.safetensors"]
            _write_gguf(Path(snapshot_download(MODEL, allow_patterns=wanted)), file.with_suffix(".part"))
            file.with_suffix(".part").rename(file)
    return file


def _write_gguf(source, file):
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokens(writer, json.loads((source / "tokenizer.json").read_text()), config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in safetensors.deserialize((source / "model.safetensors").read_bytes()):
        bits = np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16  # NumPy has no bfloat16.
        tensor, kind = bits.view(np.float32).reshape(stored["shape"]), None
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, where the model has halves.
            tensor = (
                tensor.reshape(-1, 2, head_size // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            )
        if tensor.ndim == 2:
            tensor = gguf.quantize(tensor, kind := gguf.GGMLQuantizationType.Q8_0)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokens(writer, tokenizer, config):
    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if each in special else "NORMAL"] for each in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


@contextmanager
def running_llama(program, folder):
    """Gives its URL."""
    port, template = free_port(), folder / "template.jinja"
    template.write_text(TEMPLATE.strip())
    command = [program, "--model", model_file(), "--jinja", "--chat-template-file", template]
    command += ["--host", "127.0.0.1", "--port", str(port), "--parallel", "1", "--threads", "1"]
    url = f"http://127.0.0.1:{port}"
    with (folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            eventually(lambda: _is_ready(url), seconds=60)
            yield url
        finally:
            server.kill()


def _is_ready(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
