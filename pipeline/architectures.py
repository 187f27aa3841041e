"""The architectures for which extraction takes short cuts. Any other runs plainly."""

from typing import Any

# Each one's list of blocks. Their feed-forward layers treat each token alone, and their modules
# keep nothing between calls, as RecurrentGemma's do, so threads can share them.
_BLOCKS = {"gpt2": "h", **dict.fromkeys(["gpt_neox", "llama", "qwen2", "qwen3"], "layers")}


def is_known(network: Any) -> bool:
    stock = type(network).__module__.startswith("transformers.models.")
    rope = getattr(network.config, "rope_parameters", None) or {}
    # LongRoPE rewrites its frequencies for each batch.
    return stock and network.config.model_type in _BLOCKS and rope.get("rope_type") != "longrope"


def last_feed_forward(network: Any) -> Any:
    return getattr(network.base_model, _BLOCKS[network.config.model_type])[-1].mlp
