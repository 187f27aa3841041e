"""Tagging a corpus on all cores, into cached shards with a row for each sentence."""

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from ..db.files import atomic, digest, locked
from ..geometry.devices import cores
from .documents import documents, format_of
from .progress import say, stage
from .sentences import Sentence, gold_tagged, spacy_tagged, untagged
from .sources import hash_files
from .study import Corpus

CONTEXT_SENTENCES = 3
_METHOD_VERSION = 1
_SHARD_CHARACTERS = 500_000


@dataclass(frozen=True)
class Tagger:
    name: str
    """Identifies the tags that it gives, on any machine."""
    split: Callable[[list[str]], list[list[Sentence]]]


def find_tagger(corpus: Corpus, data_dir: Path) -> Tagger:
    """A corpus's tagger, without loading it."""
    if format_of(corpus, data_dir) == "conllu":
        return Tagger("gold", gold_tagged)
    if corpus.tagger == "none":
        return Tagger("none", untagged)
    folder = data_dir / corpus.tagger
    if (folder / "config.cfg").is_file():
        content = hash_files(path for path in sorted(folder.rglob("*")) if path.is_file())
        return Tagger(f"{folder.name} {content}", partial(spacy_tagged, str(folder)))
    package = corpus.tagger.replace("-", "_")
    try:
        name = f"{package} {version(package)}"
    except PackageNotFoundError:
        raise ValueError(
            f"{corpus.domain}: the spaCy model {corpus.tagger} is not installed. Run "
            f"`python -m spacy download {corpus.tagger}`, or name a folder with its config.cfg."
        ) from None
    return Tagger(name, partial(spacy_tagged, package))


def tags_key(content_key: str, tagger: Tagger) -> str:
    return digest(_METHOD_VERSION, content_key, tagger.name)


def tag_corpus(corpus: Corpus, data_dir: Path, tagger: Tagger, folder: Path) -> list[Path]:
    """The corpus's shards in `folder`. Only those that are missing are made."""
    with locked(folder, waiting=lambda: say(f"Waiting for another run to tag {corpus.domain}.")):
        complete = folder / "complete"
        if complete.exists():
            count = int(complete.read_text())
        else:
            count = sum(1 for _ in _shards(documents(corpus, data_dir)))
        if not count:
            raise ValueError(f"{corpus.domain}: the corpus holds no text.")
        paths = [folder / f"{i:06}.parquet" for i in range(count)]
        if missing := {path for path in paths if not path.exists()}:
            shards = zip(paths, _shards(documents(corpus, data_dir)), strict=True)
            work = ((path, shard) for path, shard in shards if path in missing)
            with stage(f"Tagging {corpus.domain}", len(missing)) as advance:
                for path, table in _tag_shards(tagger, work, min(cores(), len(missing))):
                    with atomic(path) as temporary:
                        pq.write_table(table, temporary, compression="zstd")
                    advance(1)
        if not complete.exists():
            with atomic(complete) as temporary:
                temporary.write_text(str(count))
            for unfinished in folder.glob(".*.tmp"):
                unfinished.unlink()
    return paths


def _shards(texts: Iterable[str]) -> Iterator[list[str]]:
    shard: list[str] = []
    size = 0
    for text in filter(str.strip, texts):
        shard.append(text)
        size += len(text)
        if size >= _SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _tag_shards(
    tagger: Tagger, work: Iterable[tuple[Path, list[str]]], workers: int
) -> Iterator[tuple[Path, pa.Table]]:
    """Tag in worker processes, reading only a little ahead of them."""
    if workers == 1:
        yield from ((path, _tag_shard(tagger, shard)) for path, shard in work)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    running: deque[tuple[Path, Future[pa.Table]]] = deque()
    try:
        for path, shard in work:
            with _interrupts_held():
                running.append((path, pool.submit(_tag_shard, tagger, shard)))
            if len(running) > 2 * workers:
                path, future = running.popleft()
                yield path, future.result()
        yield from ((path, future.result()) for path, future in running)
    except BrokenExecutor as error:
        raise ValueError(
            "A tagging process died, perhaps for lack of memory. The same command resumes."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Generator[None]:
    """A process started in here inherits the hold, so Ctrl-C cannot break into its imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _tag_shard(tagger: Tagger, shard: list[str]) -> pa.Table:
    """`context` hashes the three sentences before a sentence, and is null if there are fewer."""
    sentences: list[Sentence] = []
    contexts: list[int | None] = []
    for document in tagger.split(shard):
        sentences += document
        for i in range(len(document)):
            before = "".join(s.text for s in document[max(i - CONTEXT_SENTENCES, 0) : i])
            hashed = int.from_bytes(hashlib.blake2b(before.encode(), digest_size=7).digest())
            contexts.append(hashed if i >= CONTEXT_SENTENCES else None)
    offsets = pa.array(accumulate((len(s.words) for s in sentences), initial=0), pa.int32())
    columns = {"forms": pa.string(), "tags": pa.string(), "ends": pa.int32()}
    return pa.table(
        {
            "text": pa.array([sentence.text for sentence in sentences], pa.string()),
            "context": pa.array(contexts, pa.int64()),
            **{
                name: pa.ListArray.from_arrays(
                    offsets, pa.array([word[i] for s in sentences for word in s.words], kind)
                )
                for i, (name, kind) in enumerate(columns.items())
            },
        }
    )
