import io
import json

import pytest
import sentencepiece
import transformers
from safetensors.torch import load_file, save_file

import trainer
from tests import tiny
from trainer.errors import TrainerError
from trainer.model.pretrained import load_pretrained, save


def test_an_encoder_that_lacks_weights_is_refused_by_their_names(tmp_path):
    path = tiny.save_model(tmp_path) / "model.safetensors"
    save_file({name.replace("layer.1.", "block.1."): w for name, w in load_file(path).items()}, path)
    with pytest.raises(TrainerError, match=r"lacks 16 .* bert\.encoder\.layer\.1\.attention"):
        trainer.Reader(tmp_path)


def test_a_model_that_ships_only_a_sentencepiece_file_loads(tmp_path):
    (tiny.save_model(tmp_path, "deberta-v2") / "tokenizer.json").unlink()
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false, "vocab_type": "spm"}')
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(row["context"] for row in tiny.toy_rows(200)),
        model_writer=pieces,
        vocab_size=45,
        minloglevel=2,
        pad_id=0,
        bos_id=1,
        eos_id=2,
        unk_id=3,
        pad_piece="[PAD]",
        bos_piece="[CLS]",
        eos_piece="[SEP]",
        unk_piece="[UNK]",
    )
    (tmp_path / "spm.model").write_bytes(pieces.getvalue())
    context = "the lamp is in the attic"
    expected = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue()).encode(context)
    assert trainer.Reader(tmp_path).windower.passage(context).ids.tolist() == expected


def test_xlnet_is_refused_by_name(tmp_path):
    words = tiny.tokenizer("xlnet")
    config = transformers.XLNetConfig(vocab_size=len(words), d_model=16, n_layer=1, n_head=2, d_inner=16)
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(tmp_path)
    words.save_pretrained(tmp_path)
    with pytest.raises(TrainerError, match="of type xlnet, which puts its classification token last"):
        trainer.Reader(tmp_path)


@pytest.mark.parametrize("family", ["deberta-v2", "modernbert"])
def test_a_saved_tokenizer_uses_only_names_that_transformers_4_knows(family, tmp_path):
    pretrained = load_pretrained(tiny.save_model(tmp_path / "start", family))
    pretrained.tokenizer.add_special_tokens({"extra_special_tokens": ["<table>"]})
    save(pretrained, tmp_path / "saved")
    config = json.loads((tmp_path / "saved" / "tokenizer_config.json").read_text())
    assert config["tokenizer_class"] in ("DebertaV2Tokenizer", "PreTrainedTokenizerFast")
    assert "extra_special_tokens" not in config
    again = load_pretrained(tmp_path / "saved").tokenizer
    assert again.all_special_tokens == pretrained.tokenizer.all_special_tokens
    assert again("where?", "the <table> attic") == pretrained.tokenizer("where?", "the <table> attic")
