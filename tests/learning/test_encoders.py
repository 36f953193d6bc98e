import socket

import numpy as np
import pytest
from PIL import Image

from crowdplatform.exchange.offline.encoding import encode_questions
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.learning.encoders import ngrams, pretrained
from crowdplatform.learning.encoders.builtin import DIMENSIONS, BuiltIn
from crowdplatform.learning.encoders.encoder import Content, EncoderError
from crowdplatform.learning.encoders.likeness import likeness
from tests.exchange.files import image, zipped

# In each script, two texts about football and then two about a bank.
SCRIPTS = {
    "Latin": [
        "the football team won",
        "FOOTBALL teams lose",
        "a bank raised rates",
        "bank rate cut",
    ],
    "Cyrillic": ["футбольная команда", "футбол и команды", "банк поднял ставку", "ставки банка"],
    "Chinese": ["足球队赢了比赛", "今晚有足球比赛", "银行提高利率", "央行下调银行利率"],
    "Arabic": ["فاز فريق كرة القدم", "مباراة كرة القدم", "رفع البنك الفائدة", "البنك يخفض الفائدة"],
    "Thai": ["ทีมฟุตบอลชนะ", "แข่งฟุตบอลคืนนี้", "ธนาคารขึ้นดอกเบี้ย", "ดอกเบี้ยธนาคารลดลง"],
}


def contents(texts):
    return [Content([text]) for text in texts]


def nearest(vectors):
    return (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(axis=1).tolist()


@pytest.mark.parametrize("script", SCRIPTS)
def test_texts_on_one_subject_are_nearest_in_any_script(script):
    questions = contents(SCRIPTS[script])
    assert nearest(BuiltIn.fit(questions).encode(questions)) == [1, 0, 3, 2]


def test_runs_are_counted_as_a_plain_loop_would():
    texts = ["abab", "", "Ａ  b", "𝒳\ud800"]
    for row, text in enumerate(map(ngrams.folded, texts)):
        padded = f" {text} " if text else ""
        runs = [padded[i : i + n] for n in range(1, 6) for i in range(len(padded) - n + 1)]
        counted = ngrams.count(texts)[[row]].data
        assert sorted(counted) == sorted(map(runs.count, set(runs)))


def test_a_vector_depends_on_neither_its_batch_nor_the_storing_of_the_encoder():
    questions = contents([text for texts in SCRIPTS.values() for text in texts])
    encoder = BuiltIn.fit(questions)
    alone = BuiltIn.from_arrays(encoder.to_arrays()).encode(questions[3:4])
    assert np.array_equal(alone[0], encoder.encode(questions)[3])


@pytest.mark.parametrize("texts", [[""], ["one"], ["same", "same"], ["", " "]])
def test_too_little_text_gives_finite_vectors_and_blanks_give_none(texts):
    vectors = BuiltIn.fit(contents(texts)).encode(contents(texts))
    assert vectors.shape == (len(texts), DIMENSIONS)
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).tolist() == [bool(text.strip()) for text in texts]


def test_a_pair_is_more_alike_the_more_it_shares():
    others = ["corvane kettle CX120", "Corvane CX-140 kettle", "Fennlow rucksack"]
    same, near, far = likeness([Content(["Corvane CX-120 kettle", other]) for other in others])
    assert same.sum() > near.sum() > far.sum()
    assert (same[-1], near[-1]) == (1, 0)  # The model number.


def test_a_long_first_column_leaves_room_for_the_second():
    questions = [Content(["filler " * 1000, text]) for text in SCRIPTS["Latin"]]
    assert nearest(BuiltIn.fit(questions).encode(questions)[:, :DIMENSIONS]) == [1, 0, 3, 2]
    assert Content(["a" * 9, "", "b", "c" * 9]).text(9) == "aaa\nb\nccc"


def test_a_file_is_encoded_without_its_hidden_and_gold_columns():
    def vectors(table):
        return encode_questions(Source.from_bytes("q.csv", table.encode()))

    ids, plain = vectors("id,text\n7,red fox\n8,blue sea\n")
    assert ids == ["7", "8"]
    assert np.array_equal(plain, vectors("id,text,label,gold\n7,red fox,a,b\n8,blue sea,c,d\n")[1])


def test_an_encoder_that_finds_nothing_to_read_says_so():
    with pytest.raises(BadFile, match="reads text, and finds none"):
        encode_questions(Source.from_bytes("q.zip", zipped({"a.jpg": image()})), "builtin")


@pytest.mark.pretrained
class TestPretrained:
    def test_a_text_model_knows_meanings_and_not_just_letters(self):
        model = pretrained.load("sentence-transformers/all-MiniLM-L6-v2")
        texts = ["The striker scored twice", "A football match", "Shares fell", "Stock market", ""]
        vectors = model.encode(contents(texts))
        assert nearest(vectors[:4]) == [1, 0, 3, 2]
        assert not vectors[4].any()

    def test_a_picture_model_gives_each_question_its_own_pictures(self):
        model = pretrained.load("facebook/dinov2-small")
        ramp, rings = Image.linear_gradient("L"), Image.radial_gradient("L")
        shown = [[ramp], [], [rings], [ramp, rings]]
        first, none, second, both = model.encode([Content(pictures=each) for each in shown])
        assert not none.any()
        assert first @ second < 0.9
        assert both == pytest.approx((first + second) / np.linalg.norm(first + second), abs=1e-4)

    def test_a_text_model_reads_a_second_column_after_a_long_first(self):
        model = pretrained.load("sentence-transformers/all-MiniLM-L6-v2")
        texts = ["The striker scored twice", "Shares fell on the stock market"]
        one, other = model.encode([Content(["A long tale. " * 300, text]) for text in texts])
        assert one[:384] @ other[:384] < 0.99

    def test_a_picture_model_sees_the_edges(self):
        plain, marked = (Image.new("RGB", (512, 256), "white") for _ in range(2))
        marked.paste("red", (0, 0, 60, 256))
        model = pretrained.load("facebook/dinov2-small")
        one, other = model.encode([Content(pictures=[each]) for each in (plain, marked)])
        assert one @ other < 0.95

    def test_a_model_without_a_class_token_pools_its_patches(self, tmp_path):
        import transformers

        # Its first patch's window is far from the opposite corner.
        sizes = {"image_size": 64, "embed_dim": 8, "depths": [1], "num_heads": [1]}
        transformers.set_seed(0)
        config = transformers.SwinConfig(window_size=4, **sizes)
        transformers.SwinModel(config).save_pretrained(tmp_path)
        (tmp_path / "preprocessor_config.json").write_text(
            '{"image_processor_type": "ViTImageProcessor", "size": 64}'
        )
        plain, marked = (Image.new("RGB", (64, 64), "white") for _ in range(2))
        marked.paste("red", (32, 32, 64, 64))
        model = pretrained.load(str(tmp_path))
        one, other = model.encode([Content(pictures=[each]) for each in (plain, marked)])
        assert one @ other < 0.99
        transformers.SwinModel(config).save_pretrained(tmp_path)
        assert pretrained.load(str(tmp_path)).revision != model.revision

    @pytest.mark.parametrize(
        "name", ["facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"]
    )
    def test_a_cached_model_loads_without_the_network(self, name, monkeypatch):
        from huggingface_hub import close_session

        revision, calls = pretrained.load(name).revision, []
        close_session()
        monkeypatch.setattr(socket, "getaddrinfo", lambda *call, **_: calls.append(call) or [])
        assert [pretrained.load(name, each).revision for each in (None, revision)] == [revision] * 2
        assert (len(revision), calls) == (40, [])

    def test_a_models_own_code_is_never_run(self, tmp_path):
        (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        (tmp_path / "config.json").write_text('{"auto_map": {"AutoConfig": "own.Config"}}')
        with pytest.raises(EncoderError, match="could not be loaded"):
            pretrained.load(str(tmp_path))
        assert not (tmp_path / "ran").exists()
