import numpy as np
import pytest
from support import ROOT

from tfadv import InputError, InputWarning
from tfadv.data.bleu import References, self_bleu
from tfadv.seqgan import Config, train
from tfadv.seqgan.corpus import read_corpus
from tfadv.seqgan.oracle import read_oracle, small_oracle
from tfadv.seqgan.sequences import Sequences
from tfadv.seqgan.text import bleu_tokens, join, read_lines, split

LINES = ["Un café, s'il vous plaît.", "東京 は 晴れ", 'She said "no"... (twice)!', "a . b ,", "=1+1 007"]
TEXYGEN = ROOT.parent / "shared/data/text"


@pytest.mark.parametrize("tokens", ["word", "char"])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n\n")]
)
def test_lines_come_back_as_they_were_written(tokens, encoding, line_end, tmp_path):
    (tmp_path / "lines.txt").write_bytes(line_end.join(LINES).encode(encoding))
    assert [join(line, tokens) for line in read_lines(str(tmp_path / "lines.txt"), tokens)] == LINES


def test_a_word_is_the_same_token_before_punctuation_and_however_its_accent_is_stored():
    assert split("cafe\u0301.", "word")[0] == split("café au lait", "word")[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "only blank lines"),
        (bytes(range(256)), "binary data"),
        (b"one line\n", "has one line"),
        (b"a\n\n" + b"b " * 1001, "line 3: it has 1,001 word tokens, and the limit is 1,000"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(content, message, tmp_path):
    (tmp_path / "lines.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        train(Config(train_file=tmp_path / "lines.txt", run_dir=tmp_path / "run"))
    assert not (tmp_path / "run").exists()


def test_validation_lines_are_not_trained_on_and_dropped_words_are_counted(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text("".join(f"the w{number}\n" for number in range(100)))
    corpus = read_corpus(str(path), Config())
    assert (len(corpus.train), len(corpus.valid), len(corpus.vocabulary)) == (95, 5, 97)
    assert np.sum(corpus.valid.tokens == corpus.valid.blank) == 5
    with pytest.warns(InputWarning, match="86 of the 285 tokens"):
        read_corpus(str(path), Config(vocab_size=10))


def test_each_pass_over_the_data_takes_every_sequence_once():
    sequences = Sequences.of([np.zeros(1, np.int32)] * 10, blank=1)
    first, second = np.concatenate([sequences.shuffled(0, "test", n, 4) for n in range(5)]).reshape(2, 10)
    assert sorted(first) == sorted(second) == list(range(10))
    assert list(first) != list(second)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"U_cell": None}, "lacks the array 'U_cell'"),
        ({"W_input": np.zeros(3)}, "'W_input' has the shape"),
        ({"b_cell": np.full(16, np.nan)}, "not finite"),
    ],
)
def test_a_broken_oracle_is_named(changes, message, tmp_path):
    arrays = {name: array for name, array in (small_oracle().arrays | changes).items() if array is not None}
    np.savez(tmp_path / "oracle.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_oracle(str(tmp_path / "oracle.npz"))


@pytest.mark.skipif(not TEXYGEN.exists(), reason="Texygen's files are not part of the project.")
def test_texygens_samples_get_its_published_scores():
    references, samples = (
        [bleu_tokens(line, "word") for line in (TEXYGEN / name).read_text().splitlines()]
        for name in ("image_coco_test.txt", "texygen_seqgan_samples.txt")
    )
    assert References(references, 5).mean_bleu(samples)[1:] == pytest.approx(
        [0.745, 0.498, 0.294, 0.180], abs=1e-3
    )
    assert self_bleu(samples, 5)[1:] == pytest.approx([0.950, 0.840, 0.670, 0.489], abs=1e-3)
