"""A model's shape and tokenizer, which are enough to lay out its work without its weights."""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

lazy import torch
lazy import transformers

from .checkpoints import Checkpoint

Tokens = Sequence[int]


@dataclass(frozen=True)
class Pass:
    """Tokens to run. A causal model gives the states of all their beginnings on the way."""

    tokens: Tokens
    members: list[int]
    """The numbers of the sequences that are these tokens, or a beginning of them."""

    def __len__(self) -> int:
        return len(self.tokens)


def passes(sequences: Sequence[Any]) -> list[Pass]:
    """The fewest passes that hold the sequences, from the longest to the shortest."""
    found: list[Pass] = []
    # In this order, a sequence comes right after those that begin with it.
    for i in sorted(range(len(sequences)), key=sequences.__getitem__, reverse=True):
        if not found or found[-1].tokens[: len(sequences[i])] != sequences[i]:
            found.append(Pass(sequences[i], []))
        found[-1].members.append(i)
    return sorted(found, key=len, reverse=True)


def runs(sequences: Sequence[Sized], most_tokens: int) -> Iterator[slice]:
    """Runs of sequences that hold at most `most_tokens` once padded, or a single sequence."""
    start = longest = 0
    for i, sequence in enumerate(sequences):
        longest = max(longest, len(sequence))
        if i > start and longest * (i + 1 - start) > most_tokens:
            yield slice(start, i)
            start, longest = i, len(sequence)
    if sequences:
        yield slice(start, len(sequences))


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.checkpoint = checkpoint
        location, options = checkpoint.location, checkpoint.options
        try:
            self.config: Any = transformers.AutoConfig.from_pretrained(location, **options)
            self.backend: Any = transformers.AutoTokenizer.from_pretrained(location, **options)
        except ValueError as error:
            if "trust_remote_code" not in str(error):
                raise
            raise ValueError(
                "it needs its authors' own code. If you trust that, set trust_remote_code = true "
                "for this model."
            ) from error
        shape = self.config.get_text_config()
        self.n_layers: int = shape.num_hidden_layers
        self.width: int = shape.hidden_size
        self.context: int = getattr(shape, "max_position_embeddings", None) or 10**9
        # Without its files, transformers makes a tokenizer that gives nothing for any text.
        plain = self.backend.encode("a", add_special_tokens=False)
        if not plain or len(self.backend) <= len(self.backend.added_tokens_decoder):
            raise ValueError("it has no tokenizer files. Save its tokenizer into the same folder.")
        marked = self.backend.encode("a")
        self.start: list[int] = marked[: marked.index(plain[0])]
        """The start token, if the tokenizer adds one."""

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Tokens after the start token and with no end token. Text that spells a special token
        stays text."""
        encoded = self.backend(
            list(texts),
            add_special_tokens=False,
            split_special_tokens=True,
            return_attention_mask=False,
        )
        return [self.start + tokens for tokens in encoded["input_ids"]]

    def encode_chats(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text as a user's message, up to where the model's answer begins."""
        if not self.backend.chat_template:
            raise ValueError("it has no chat template. Set chat_template = false.")
        chats = [[{"role": "user", "content": text}] for text in texts]
        return self.backend.apply_chat_template(
            chats, add_generation_prompt=True, return_dict=True, return_tensors=None
        )["input_ids"]

    def keep_end(self, tokens: list[int], most: int) -> list[int]:
        """An over-long sample loses its beginning, but not the start token."""
        most = min(most, self.context)
        return tokens if len(tokens) <= most else self.start + tokens[len(self.start) - most :]

    @cached_property
    def flops_per_token(self) -> int:
        """Two for each weight outside the embeddings."""
        with torch.device("meta"):
            model = transformers.AutoModelForCausalLM.from_config(
                self.config, trust_remote_code=self.checkpoint.trust_remote_code
            )
        modules = (m for m in model.base_model.modules() if not isinstance(m, torch.nn.Embedding))
        return 2 * sum(p.numel() for m in modules for p in m.parameters(recurse=False))


load_tokenizer = lru_cache(maxsize=1)(Tokenizer)
