"""Writes a random two-layer llama to a path, with an optional width. It needs gguf."""

import sys

import gguf
import numpy

EMBEDDING = int(sys.argv[2]) if sys.argv[2:] else 128
FEED_FORWARD, HEADS, TOKENS, LAYERS = 2 * EMBEDDING, EMBEDDING // 64, 512, 2

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(256)
writer.add_embedding_length(EMBEDDING)
writer.add_feed_forward_length(FEED_FORWARD)
writer.add_block_count(LAYERS)
writer.add_head_count(HEADS)
writer.add_head_count_kv(HEADS)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_vocab_size(TOKENS)
writer.add_tokenizer_model("no_vocab")

shapes = {"token_embd": (TOKENS, EMBEDDING), "output_norm": (EMBEDDING,),
          "output": (TOKENS, EMBEDDING)}
for layer in range(LAYERS):
    shapes.update({f"blk.{layer}.{name}": shape for name, shape in {
        "attn_norm": (EMBEDDING,), "ffn_norm": (EMBEDDING,),
        **{f"attn_{part}": (EMBEDDING, EMBEDDING) for part in ["q", "k", "v", "output"]},
        "ffn_gate": (FEED_FORWARD, EMBEDDING), "ffn_up": (FEED_FORWARD, EMBEDDING),
        "ffn_down": (EMBEDDING, FEED_FORWARD)}.items()})
random = numpy.random.default_rng(1)
for name, shape in shapes.items():
    writer.add_tensor(f"{name}.weight", random.normal(0, 0.05, shape).astype(numpy.float32))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
