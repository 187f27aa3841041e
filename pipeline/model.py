"""A causal language model on a device, and its hidden states."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
import torch
import transformers

from ..geometry.devices import without_tf32
from .checkpoints import Checkpoint
from .cpu_passes import speed_up
from .first_block import allow_reuse, reusing
from .last_block import allow_skipping, reading_only
from .tokens import Pass, Tokens, load_tokenizer, passes, runs

BATCH_TOKENS = 2048


def pick_device(name: str | None) -> str:
    """By default CUDA, then Apple's MPS, then the CPU."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    available = [kind for kind in present if present[kind]]
    if name is not None and name.partition(":")[0] not in available:
        raise ValueError(f"There is no device {name!r} here. Choose from {', '.join(available)}.")
    return name or available[0]


class LanguageModel:
    def __init__(self, checkpoint: Checkpoint, device: str, network: Any) -> None:
        self.checkpoint, self.device, self.network = checkpoint, device, network
        self.parameters: int = network.num_parameters()
        self._check()

    def last_states(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """(layers, sequences, width) at each sequence's last token."""

        def run(batch: Sequence[Pass]) -> list[np.ndarray]:
            rows = [row for row, one in enumerate(batch) for _ in one.members]
            ends = [len(sequences[i]) - 1 for one in batch for i in one.members]
            with reading_only(rows, ends):
                layers = self._forward([one.tokens for one in batch])
            return [self._gather([layer[rows, ends] for layer in layers])]

        found = passes(sequences)
        states = np.concatenate(list(self._in_batches(run, found)), axis=1)
        return states.take(np.argsort([i for one in found for i in one.members]), axis=1)

    def all_states(self, sequences: Sequence[Tokens]) -> Iterator[np.ndarray]:
        """(layers, tokens, width) for each sequence. Sort them by length first."""

        def run(batch: Sequence[Tokens]) -> list[np.ndarray]:
            layers = self._forward(batch)
            return [
                self._gather([layer[i, : len(sequence)] for layer in layers])
                for i, sequence in enumerate(batch)
            ]

        return self._in_batches(run, sequences)

    def continue_greedily(self, prompts: Sequence[Tokens], new_tokens: int) -> list[list[int]]:
        """Each prompt's greedy continuation, up to but without its end token."""
        named = self.network.generation_config.eos_token_id
        ends = [named] if isinstance(named, int) else list(named or [])
        if (end := load_tokenizer(self.checkpoint).backend.eos_token_id) not in [*ends, None]:
            ends.append(end)
        # A checkpoint's own settings, such as a repetition penalty, would change the choice.
        self.network.generation_config = transformers.GenerationConfig(
            eos_token_id=ends or None, pad_token_id=0, max_new_tokens=new_tokens, do_sample=False
        )

        def run(batch: Sequence[Tokens]) -> list[list[int]]:
            tokens = self._padded(batch, "left")
            mask = self._padded([[1] * len(prompt) for prompt in batch], "left")
            with torch.inference_mode(), without_tf32():
                rows = self.network.generate(input_ids=tokens, attention_mask=mask)
            answers = rows[:, tokens.shape[1] :].tolist()
            return [a[: next((i for i, t in enumerate(a) if t in ends), None)] for a in answers]

        return list(self._halving(run, prompts))

    def _in_batches[Row: Sized](
        self, run: Callable[[Sequence[Row]], list[Any]], sequences: Sequence[Row]
    ) -> Iterator[Any]:
        for batch in runs(sequences, BATCH_TOKENS):
            yield from self._halving(run, sequences[batch])

    def _halving[Row: Sized](
        self, run: Callable[[Sequence[Row]], list[Any]], batch: Sequence[Row]
    ) -> list[Any]:
        """Run a batch, in halves if the device runs out of memory."""
        try:
            return run(batch)
        except RuntimeError as error:
            if "out of memory" not in str(error):
                raise
        if len(batch) == 1:
            raise ValueError(
                f"one sequence of {len(batch[0]):,} tokens does not fit in the memory of "
                f"{self.device}. Lower max_tokens or use a larger device."
            )
        half = len(batch) // 2
        return self._halving(run, batch[:half]) + self._halving(run, batch[half:])

    def _padded(self, batch: Sequence[Tokens], side: str) -> torch.Tensor:
        rows = [torch.tensor(sequence) for sequence in batch]
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side=side)
        return padded.to(self.device)

    def _forward(self, batch: Sequence[Tokens]) -> Sequence[torch.Tensor]:
        # No token of a causal model sees the padding after it, so no mask is needed.
        return self._outputs(self._padded(batch, "right")).hidden_states

    def _outputs(self, tokens: torch.Tensor) -> Any:
        options = {} if self.checkpoint.final_norm else {"tie_last_hidden_states": False}
        with torch.inference_mode(), without_tf32(), reusing(tokens):
            return self.network.base_model(
                input_ids=tokens, output_hidden_states=True, use_cache=False, **options
            )

    def _gather(self, layers: list[torch.Tensor]) -> np.ndarray:
        states = torch.stack(layers).float().cpu().numpy()
        if not (finite := np.isfinite(states).all(axis=(1, 2))).all():
            dtype = self.checkpoint.dtype
            cause = "Check its weights." if dtype == "float32" else 'Use dtype = "float32".'
            raise ValueError(
                f"its hidden states hold NaN or infinity at layer {finite.argmin()} in {dtype}. "
                + cause
            )
        return states

    def _check(self) -> None:
        """Test what the extraction assumes on two sequences that start and end alike."""
        outputs = self._outputs(self._padded([[5, 6, 7], [5, 8, 7]], "right"))
        layers, shape = outputs.hidden_states, self.network.config.get_text_config()
        if [layer.shape for layer in layers] != [(2, 3, shape.hidden_size)] * (
            shape.num_hidden_layers + 1
        ):
            raise ValueError("it does not give one state of one width for each layer and token.")
        rounding = max(1e-4, torch.finfo(layers[-1].dtype).eps)

        def differ(number: int, position: int) -> bool:
            one, other = self._gather([layer[:, position] for layer in layers])[number]
            return np.abs(one - other).max() > rounding * np.abs(one).max()

        if differ(-1, 0):
            raise ValueError("its tokens see later tokens. Choose a causal (decoder-only) model.")
        if differ(0, 2):
            raise ValueError(
                "the first state that it gives is not its embedding output, so its layers would "
                "be numbered wrongly. Choose another architecture."
            )
        if not self.checkpoint.final_norm and torch.equal(layers[-1], outputs.last_hidden_state):
            raise ValueError("it gives no state before its final norm. Set final_norm = true.")


_loaded: dict[tuple[Checkpoint, str], LanguageModel] = {}
_loading = threading.Lock()


def load_model(checkpoint: Checkpoint, device: str) -> LanguageModel:
    """A process holds one model at a time, and loads it once."""
    with _loading:
        if (checkpoint, device) not in _loaded:
            _loaded.clear()
            gc.collect()
            network = _load_network(checkpoint).to(device)
            # Its check comes first, because a model can alter its weights in its first pass.
            model = LanguageModel(checkpoint, device, network)
            if device == "cpu":
                speed_up(network.base_model)
            allow_reuse(network)
            allow_skipping(network)
            _loaded[checkpoint, device] = model
        return _loaded[checkpoint, device]


def _load_network(checkpoint: Checkpoint) -> Any:
    config = load_tokenizer(checkpoint).config
    own_code = checkpoint.trust_remote_code and hasattr(config, "auto_map")
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and not own_code:
        raise ValueError(f"{config.model_type} is not a causal language model. Choose one that is.")
    try:
        loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
            checkpoint.location,
            dtype=getattr(torch, checkpoint.dtype),
            use_safetensors=True,
            use_kernels=False,  # They are code from the Hub, which no revision pins.
            output_loading_info=True,
            **checkpoint.options,
        )
    except OSError as error:
        if error.errno is not None:
            raise
        raise ValueError(
            f"its weights could not be loaded from safetensors files: {error}"
        ) from error
    network, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise ValueError(
            f"its files lack {len(missing)} weights, such as {missing[0]}, which would be random."
        )
    return network.eval()
