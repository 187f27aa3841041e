"""Samples that share a forward pass or a file still get their own states."""

import numpy as np
import pandas as pd
import pytest
import tiny

from layeratlas.pipeline import extraction
from layeratlas.pipeline.model import LanguageModel
from layeratlas.pipeline.plan import plan_study
from layeratlas.pipeline.tokens import passes
from layeratlas.pipeline.work import Bench


def alike(rng, count):
    """Of so few tokens that many repeat or begin another."""
    return [rng.integers(5, 8, rng.integers(1, 6)).tolist() for _ in range(count)]


@pytest.mark.parametrize("seed", range(20))
def test_only_sequences_that_begin_no_other_are_run(seed):
    sequences = alike(np.random.default_rng(seed), 40)
    found = passes(sequences)
    beginnings = {tuple(s[:n]) for s in sequences for n in range(len(s))}
    assert sorted(tuple(one.tokens) for one in found) == sorted(
        {*map(tuple, sequences)} - beginnings
    )
    assert sorted(i for one in found for i in one.members) == list(range(40))
    assert all(
        one.tokens[: len(sequences[i])] == sequences[i] for one in found for i in one.members
    )


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_each_partition_reads_its_own_plain_states(
    architecture, tiny_models, tmp_path, monkeypatch
):
    monkeypatch.setattr(extraction, "CHUNK_TOKENS", 20)
    rng, folder = np.random.default_rng(0), tiny_models / architecture
    partitions = [alike(rng, 25) for _ in range(3)]
    shared = extraction.Extraction(partitions)
    for number, sequences in enumerate(partitions):
        states, row_of = shared.states_of(number)
        for chunk in shared.chunks:
            if number == chunk.partitions[0]:
                Bench(tmp_path, tiny.checkpoint(folder), None).run(chunk.task)
        plain = np.stack([tiny.plain_states(folder, s)[:, -1] for s in sequences], axis=1)
        for layer, expected in enumerate(plain):
            np.testing.assert_allclose(states.layer(tmp_path, layer)[row_of], expected, atol=2e-4)
        assert len(states) == len({*map(tuple, sequences)})
        for chunk in shared.chunks:
            if number == chunk.partitions[-1]:
                (tmp_path / chunk.task.output).unlink()
    assert not list(tmp_path.glob("*.npy"))


def test_partitions_share_their_samples_as_planned(tiny_models, tmp_path, monkeypatch):
    design = tiny.DIMENSION | {"partitions": 5}
    settings = tiny.settings([tiny_models / "llama"], dimension=design, hyperbolicity=None)
    run, on_disk, plain = [], [], LanguageModel.last_states

    def watched(self, sequences):
        run.extend(map(tuple, sequences))
        on_disk.append(sum(np.load(p).nbytes for p in tmp_path.rglob("states-*.npy")))
        return plain(self, sequences)

    monkeypatch.setattr(LanguageModel, "last_states", watched)
    [forecast] = plan_study(tiny.Study(**settings), tiny.folders(tmp_path), None).forecasts
    tiny.run(tmp_path, settings)
    assert len(run) == len(set(run)) == forecast.samples
    assert max(on_disk) <= forecast.scratch_bytes < len(run) * 4 * (tiny.LAYERS + 1) * tiny.WIDTH


def test_partitions_added_one_by_one_equal_those_run_together(tiny_models, tmp_path):
    def run(folder, partitions):
        folder.mkdir(exist_ok=True)
        design = tiny.DIMENSION | {"partitions": partitions}
        settings = tiny.settings([tiny_models / "gpt2"], dimension=design, hyperbolicity=None)
        return tiny.run(folder, settings).computed

    assert [run(tmp_path / "apart", n) for n in (1, 2, 4, 7)] == [1, 1, 2, 3]
    assert run(tmp_path / "together", 7) == 7
    for ours, theirs in zip(
        *(tiny.results(tmp_path / f) for f in ("apart", "together")), strict=True
    ):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4)
    assert not list(tmp_path.glob("*/.layeratlas/scratch/*/"))


def test_files_of_one_name_hold_the_same_sequences(monkeypatch):
    partitions, held = [alike(np.random.default_rng(0), 60)], {}
    for size in (15, 20):
        monkeypatch.setattr(extraction, "CHUNK_TOKENS", size)
        for chunk in extraction.Extraction(partitions).chunks:
            assert (
                held.setdefault(chunk.task.output, chunk.task.write.args) == chunk.task.write.args
            )
