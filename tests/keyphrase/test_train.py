"""Whole runs, and the use of their models. They run without XLA, which would spend minutes compiling."""

import json
import shutil

import numpy as np
import pytest

import tfadv
from tfadv.cli.keyphrase import keyphrase
from tfadv.cli.runner import run_command
from tfadv.keyphrase import Config, timing, train
from tfadv.keyphrase.corpus import read_corpus
from tfadv.keyphrase.generated import generated_documents
from tfadv.keyphrase.scoring import Scorer, judge
from tfadv.keyphrase.text import normalised, tokenize

DOCUMENTS = generated_documents(200, np.random.default_rng(1))
TRAIN, TEST = DOCUMENTS[:170], DOCUMENTS[170:]
SMALL = {
    "width": 24,
    "max_phrase_length": 4,
    "beam_size": 6,
    "mle_epochs": 8,
    "lr": 0.01,
    "lr_rl": 0.004,
    "jit": False,
}
UNSEEN = "On the robust Ångström-Xyzzy reef. We propose a coastal QWERTY7 lagoon for this purpose."


def save(path, documents, labelled=True):
    records = (
        {"id": f"d{id_}", "title": title, "abstract": body, **({"keywords": phrases} if labelled else {})}
        for id_, title, body, phrases in documents
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def command(*arguments):
    return run_command(keyphrase, "keyphrase", list(map(str, arguments)))


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyphrase")
    files = {
        "train_file": save(folder / "train.jsonl", TRAIN),
        "test_file": save(folder / "test.jsonl", TEST),
    }
    return train(Config(run_dir=folder / "run", baseline="running", rl_epochs=2, **files, **SMALL))


@pytest.fixture(scope="module")
def model(result):
    return tfadv.load(result.run_dir)


def test_it_learns_present_and_absent_phrases(result):
    summary = result.summary
    assert summary["present_f1_at_m"] > summary["tfidf/present_f1_at_m"] + 0.1
    assert summary["present_f1_at_5"] > summary["tfidf/present_f1_at_5"] + 0.1
    assert summary["absent_f1_at_m"] > 0.6
    assert summary["tfidf/absent_recall"] == summary["skipped_updates"] == 0
    assert summary["rl/valid/reward"] > summary["mle/valid/reward"]
    log = tfadv.read_log(result.run_dir / "progress.csv")
    assert np.nanmax(log["clipped_grad_norm"]) <= 1.001 < np.nanmax(log["grad_norm"])


def test_the_summary_scores_the_written_predictions(result):
    lines = [json.loads(line) for line in (result.run_dir / "predictions.jsonl").read_text().splitlines()]
    assert [line["id"] for line in lines] == [f"d{document.id}" for document in TEST]
    judged = [
        judge(normalised(line["keyphrases"]), normalised(phrases), tokenize(body, title))
        for line, (_, title, body, phrases) in zip(lines, TEST, strict=True)
    ]
    assert Scorer(judged).figures().items() <= result.summary.items()


def test_load_tags_unlabelled_documents_as_the_run_did(result, tmp_path):
    unlabelled, output = save(tmp_path / "new.jsonl", TEST, labelled=False), tmp_path / "out.jsonl"
    assert (
        command(f"--load={result.run_dir}", f"--test_file={unlabelled}", f"--output={output}", "--nojit") == 0
    )
    assert output.read_text() == (result.run_dir / "predictions.jsonl").read_text()


def test_words_never_seen_are_copied_as_they_are_spelled(model):
    (phrases,) = model.predict([UNSEEN], k=12)
    assert len(set(normalised(phrases))) == 12
    assert {"robust Ångström-Xyzzy reef", "coastal QWERTY7 lagoon", "marine biology"} <= set(phrases)
    assert not any("<" in phrase or "\n" in phrase for phrase in phrases)


def test_a_prediction_does_not_depend_on_the_other_documents(model):
    records = [{"title": document.title, "abstract": document.body} for document in TEST]
    together = model.predict([*records, "", UNSEEN, *records * 8])
    assert together[len(records) + 1] == model.predict([UNSEEN])[0]
    assert together[-len(records) :] == together[: len(records)] == model.predict(records[::-1])[::-1]


def test_empty_and_long_documents(model):
    assert model.predict(["", " \n", "?!"], k=3) == [[], [], []]
    assert model.predict([]) == []
    with pytest.warns(tfadv.InputWarning, match="1 of 2 documents are cut to their first 512"):
        assert all(model.predict(["reef", UNSEEN * 100]))


@pytest.mark.parametrize(
    ("texts", "k", "message"),
    [
        ("one text", None, "a list"),
        (type("Frame", (list,), {"columns": []})(), None, "to_dict"),
        ([None], None, r"texts\[0\]"),
        ([{"a": 1}], 1, "missing"),
        (["a"], 0, "k must"),
    ],
)
def test_predict_refuses_what_it_cannot_read(model, texts, k, message):
    with pytest.raises(tfadv.InputError, match=message):
        model.predict(texts, k)


def test_other_data_cannot_resume_a_run(result, tmp_path):
    copy = shutil.copytree(result.run_dir, tmp_path / "copy")
    with pytest.raises(tfadv.InputError, match="not what the run"):
        train(Config(run_dir=copy, resume=True, train_file=save(tmp_path / "other.jsonl", TEST)))


def test_documents_without_phrases_are_left_out_with_a_warning_and_a_part_is_held_out(tmp_path):
    documents = [*TEST[:20], TEST[20]._replace(keyphrases=())]
    with pytest.warns(tfadv.InputWarning, match="left out 1 of 21 .* 'd190'"):
        corpus = read_corpus(Config(train_file=save(tmp_path / "a.jsonl", documents)))
    assert (len(corpus.train), len(corpus.valid)) == (17, 3)
    assert sorted(each.body for each in corpus.train + corpus.valid) == sorted(
        each.body for each in TEST[:20]
    )


@pytest.mark.parametrize(
    ("flags", "content", "message"),
    [
        ("--train_file={0}", "text,keywords\na,a\n", "none can be held out"),
        ("--train_file={0}", "text,keywords\na,\n", "no document with both"),
        ("--train_file={0}", 'text,keywords\na b,"a, b"\n', "commas or bars between"),
        ("--train_file={0}", "text,keywords\na,x\nb,y\n", "No training keyphrase can be learned"),
        ("--train_file={0} --task=generated", "", "Leave one out"),
        ("--valid_file={0}", "", "needs --train_file"),
        ("--test_file={0}", "", "needs a model"),
        ("--train_file={0}", "text,keywords\na b,a|b\n", "bars between"),
        ("--load={0}", "", "needs --test_file"),
        ("--load=run --test_file={0} --output={0}", "text\na\n", "would overwrite"),
    ],
)
def test_bad_input_is_refused_before_any_run(tmp_path, capsys, flags, content, message):
    (tmp_path / "a.csv").write_text(content)
    assert command(*flags.format(tmp_path / "a.csv").split(), f"--expr_dir={tmp_path / 'expr'}") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "expr").exists()


def test_the_timed_steps_count_their_work():
    config = Config(alg="mle", width=4, max_phrase_length=3, beam_size=2)
    with timing.training_step(config, plain=True) as update, timing.inference_step(config, plain=True) as tag:
        assert (update(), tag()) == (1, 100)
