import io
import json
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest

from layeratlas.db.inputs import Upload
from layeratlas.db.vectors import read_vectors

STACK = np.random.default_rng(0).normal(size=(3, 12, 4))
X = STACK[0]
FRAME = pd.DataFrame(X)
NAMED = pd.DataFrame(X, columns=list("xyzw"))
SHUFFLED = pd.Index([5, 3, 8, 1, 0, 9, 2, 7, 4, 6, 11, 10])


def saved(name, *arrays, **named):
    (np.savez_compressed if named else np.save)(file := io.BytesIO(), *arrays, **named)
    return Upload(name, file.getvalue())


def csv(frame, **options):
    return Upload("a.csv", frame.to_csv(**options).encode())


def parquet(frame):
    return Upload("a.parquet", frame.to_parquet())


def safetensors(dtype, shape, data):
    entry = {"dtype": dtype, "shape": shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {}, "states": entry}).encode()
    return Upload("a.safetensors", struct.pack("<Q", len(header)) + header + data)


def header_only(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def stacked(source, **options):
    return np.stack(list(read_vectors(source, **options).layers.values()))


ONE_LAYER = {
    "fortran order": saved("a.NPY", np.asfortranarray(X)),
    "npz with labels": saved("a.npz", states=X, labels=np.arange(12)),
    "pandas default": csv(FRAME),
    "no index": csv(FRAME, index=False),
    "no header": csv(FRAME, header=False),
    "neither": csv(FRAME, header=False, index=False),
    "decimal comma": csv(FRAME, header=False, index=False, sep=";", decimal=","),
    "some columns": csv(FRAME.set_axis([3, 7, 9, 20], axis=1), index=False),
    "shuffled index": csv(NAMED.set_axis(SHUFFLED)),
    "named index": csv(NAMED.rename_axis("row")),
    "index saved twice": csv(FRAME.reset_index(names="Unnamed: 0")),
    "other columns": csv(FRAME.add_prefix("d").assign(score=0.5, word="a").set_axis(SHUFFLED)),
    "neurons in any order": csv(FRAME.set_axis([512, 33, 7, 700], axis=1), index=False),
    "savetxt's header": csv(FRAME.set_axis(["# d0", "d1", "d2", "d3"], axis=1), index=False),
    "a number in the stem": csv(FRAME.add_prefix("gpt2_").assign(time=X[:, 0])),
    "other numbered columns": csv(FRAME.add_prefix("d").assign(umap1=X[:, 0], umap2=X[:, 1])),
    "title": Upload("a.csv", b"My vectors,,,,\n\n" + FRAME.to_csv().encode()),
    "parquet columns": parquet(NAMED.assign(label=range(12)).set_axis(SHUFFLED.rename("row"))),
    "parquet lists": parquet(pd.DataFrame({"v": list(X), "n": 1.5}, index=SHUFFLED)),
}


@pytest.mark.parametrize("form", ONE_LAYER)
def test_one_layer(form):
    np.testing.assert_array_equal(stacked(ONE_LAYER[form]), X[None])


def test_stacks(tmp_path):
    np.save(tmp_path / "a.npy", STACK)
    for source in (
        tmp_path / "a.npy",
        safetensors("F64", STACK.shape, STACK.tobytes()),
        parquet(pd.DataFrame({"v": STACK.swapaxes(0, 1).tolist()})),
    ):
        np.testing.assert_array_equal(stacked(source), STACK)


def test_named_layers_keep_their_numbers():
    source = saved("a.npz", layer_10=STACK[2], layer_0=STACK[0], layer_2=STACK[1])
    assert list(read_vectors(source).layers) == [0, 2, 10]
    np.testing.assert_array_equal(stacked(source), STACK)
    assert list(read_vectors(source, "layer_2").layers) == [2]
    names = {"h7": 7, "hidden_states_7": 7, "hidden_fp16": 0, "l2_normalized": 0}
    assert {n: min(read_vectors(saved("a.npz", **{n: X})).layers) for n in names} == names


def test_bfloat16():
    bits = struct.pack("<4H", 0x3F80, 0xC020, 0x3E20, 0)
    vectors = read_vectors(safetensors("BF16", [2, 2], bits))
    assert vectors.layers[0].tolist() == [[1, -2.5], [0.15625, 0]]
    assert vectors.dtype == "bfloat16"


WITH_TOKEN_IDS = parquet(NAMED.assign(ids=[[1, 2]] * 12))
SORTED_BY_LABEL = np.c_[np.random.default_rng(0).normal(size=(400, 4)), np.arange(400) // 200]


def test_an_ignored_column():
    source = csv(NAMED.assign(size=SHUFFLED), index=False)
    np.testing.assert_array_equal(stacked(source, ignore=["Size"]), X[None])
    np.testing.assert_array_equal(stacked(WITH_TOKEN_IDS, ignore=["ids"]), X[None])


FAULTS = {
    "pickled": saved("a.npy", np.array([{}, []], dtype=object)),
    "NaN.*first in point 3": saved("a.npy", np.where(np.arange(12)[:, None] == 2, np.nan, X)),
    "real numbers": saved("a.npy", X.astype(complex)),
    r"shape \(4,\)": saved("a.npy", X[0]),
    "cut short": Upload("a.npy", saved("a.npy", X).data[:-8]),
    "not a .npz": Upload("a.npz", b"text"),
    "--key.*'train'.*'test'": saved("a.npz", train=X, test=X),
    "does not fit its shape": safetensors("F32", [9, 9], b"1234"),
    "never loaded": Upload("a.pt", b""),
    "point 2, column 'y': 'n/a'": Upload("a.csv", b"x,y\n0.5,0.5\n0.1,n/a\n"),
    "'size'.*whole numbers": csv(NAMED.assign(size=SHUFFLED), index=False),
    "pooled": parquet(pd.DataFrame({"v": list(X), "layer": [0, 1] * 6})),
    "'4'.*whole numbers": csv(pd.DataFrame(SORTED_BY_LABEL), index=False),
    "'#5'.*whole numbers": csv(pd.DataFrame(SORTED_BY_LABEL), index=False, header=False),
    "several sets": csv(pd.DataFrame({f"{s}{i}": X[:, 0] for s in "ab" for i in range(8)})),
    "layer_idx.*pooled": parquet(pd.DataFrame({"v": list(X), "Layer_idx": [0, 1] * 6})),
    "'ids'.*token ids": WITH_TOKEN_IDS,
    "point 1, column '#3'": Upload("a.csv", b"0.5,0.5,\n0.1,0.2,0.3\n0.4,0.2,0.3\n"),
    "from the end": saved("a.npz", **{"layer_-1": X, "layer_-2": X}),
    "differ in length": parquet(pd.DataFrame({"v": [[1.0], [1.0, 2.0]]})),
    "no columns of numbers": parquet(pd.DataFrame({"text": ["a"]})),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(message):
    with pytest.raises(ValueError, match=message):
        read_vectors(FAULTS[message])


def test_points_are_not_taken_for_layers(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((300, 33, 2)))
    with pytest.raises(ValueError, match="swap the first two axes"):
        read_vectors(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("shape", "limit"),
    [
        ((10**9, 4), "10,000 points"),
        ((4, 10**9), "8,192 columns"),
        ((10**9, 4, 4), "130 layers"),
        ((100, 5_000, 2), "100,000 vectors"),
        ((10_000, 8_000), "100,000,000 bytes"),
    ],
)
def test_limits_are_checked_from_the_header(shape, limit):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("states.npy", header_only(shape))
    for source in (Upload("a.npy", header_only(shape)), Upload("a.npz", packed.getvalue())):
        with pytest.raises(ValueError, match=limit):
            read_vectors(source)
