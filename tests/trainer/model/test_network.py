import pytest
import torch

import trainer
from tests import tiny
from trainer.errors import TrainerError
from trainer.model.cpu import QuickDropout
from trainer.model.pretrained import load_pretrained, reinitialise_last_blocks
from trainer.model.reader import Reader

PAIRS = [("where is the lamp?", "the lamp is in the attic " * n) for n in (1, 3, 2)]


def test_attention_with_dropout_averages_to_attention_without(tmp_path):
    pretrained = load_pretrained(tiny.save_model(tmp_path, dropout=0.0, layers=1))
    reader = Reader(pretrained, precision="fp32", device="cpu")
    windows = reader.windower.cut(*PAIRS[1])
    exact = reader.network.eval()(windows).start_logits[0]
    pretrained.model.bert.encoder.layer[0].attention.self.dropout.p = 0.3
    noisy = reader.network.train()(windows * 300).start_logits
    assert not torch.equal(noisy[0], noisy[1])
    torch.testing.assert_close(noisy.mean(dim=0), exact, atol=0.03, rtol=0)


def test_attention_with_dropout_keeps_to_a_sliding_window(tmp_path):
    reader = Reader(load_pretrained(tiny.save_model(tmp_path, "modernbert", dropout=1e-9)), precision="fp32")
    windows = reader.windower.cut("where", "the lamp is in the attic " * 10)
    exact = reader.network.eval()(windows).start_logits
    torch.testing.assert_close(reader.network.train()(windows).start_logits, exact, atol=1e-4, rtol=0)


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = QuickDropout(0.1)(torch.ones(200_001))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.1, abs=0.003)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)


def test_passes_hold_every_window_once(tiny_model):
    reader = Reader(load_pretrained(tiny_model), device="cpu")
    windows = [reader.windower.cut("where", "lamp " * n)[0] for n in range(120)]
    passes = reader.network.passes(windows, 2048)
    assert len(passes) > 1
    assert sorted(number for numbers in passes for number in numbers) == list(range(120))


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_reinit_changes_exactly_the_last_blocks(family, count, tmp_path):
    model = load_pretrained(tiny.save_model(tmp_path, family, layers=3)).model
    for parameter in model.parameters():
        parameter.data += 0.5
    before = {name: parameter.clone() for name, parameter in model.named_parameters()}
    reinitialise_last_blocks(model, count)
    changed = {
        name for name, parameter in model.named_parameters() if not torch.equal(parameter, before[name])
    }
    assert changed == {name for name in before if any(f".layer.{2 - n}." in name for n in range(count))}


@pytest.mark.parametrize(("family", "count"), [("bert", 3), ("albert", 1)])
def test_reinit_of_blocks_that_are_not_there_is_refused(family, count, tmp_path):
    with pytest.raises(TrainerError, match="--reinit-layers"):
        reinitialise_last_blocks(load_pretrained(tiny.save_model(tmp_path, family)).model, count)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_frozen_blocks_and_embeddings_are_left_alone_by_training(family, tmp_path):
    start = tiny.save_model(tmp_path / "start", family)
    data = tiny.toy(8), tiny.toy(4, 1)
    trained = trainer.baseline(*data, model=start, out=tmp_path / "out", freeze_layers=1).path
    before, after = (load_pretrained(folder).model.state_dict() for folder in (start, trained))
    changed = " ".join(name for name in before if not torch.equal(before[name], after[name]))
    assert "embeddings" not in changed
    assert (".0." in changed, ".1." in changed) == ((True, False) if family == "albert" else (False, True))


def test_an_untrained_head_may_be_trained_but_not_asked(tmp_path):
    encoder = tiny.save_model(tmp_path / "encoder", head=False)
    with pytest.raises(TrainerError, match="untrained"):
        trainer.Reader(encoder)
    trained = trainer.baseline(tiny.toy(8), tiny.toy(4, 1), model=encoder, out=tmp_path / "out")
    assert trainer.Reader(trained.path).answer(*PAIRS[0]).text


def test_a_window_longer_than_the_models_positions_is_refused(tmp_path):
    model = tiny.save_model(tmp_path, "roberta")
    assert trainer.Reader(model, max_length=128).answer("where", "lamp " * 200).text
    with pytest.raises(TrainerError, match="at most 128 tokens"):
        trainer.Reader(model, max_length=129)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(TrainerError, match="Cannot load the model"):
        trainer.Reader(tmp_path)


def test_a_model_with_a_decoder_is_refused(tiny_generator):
    with pytest.raises(TrainerError, match="it has a decoder"):
        trainer.Reader(tiny_generator)
