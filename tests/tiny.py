"""Tiny models and toy questions, built on the spot."""

import random
import string

import pyarrow as pa
import torch
import transformers
from tokenizers import pre_tokenizers, processors

THINGS = ["lamp", "kettle", "ladder", "basket", "mirror", "anchor", "pillow", "barrel"]
PLACES = ["attic", "cellar", "garden", "kitchen", "harbour", "stable", "library", "tower"]
FILLERS = {
    "farm": ["sheep", "graze", "green", "fields", "slowly", "today"],
    "city": ["trams", "cross", "busy", "bridges", "quickly", "tonight"],
    "coast": ["gulls", "circle", "rocky", "cliffs", "loudly", "often"],
}
WORDS = [*THINGS, *PLACES, *(w for words in FILLERS.values() for w in words), "the", "is", "in", "where"]
# DeBERTa-v3's models are of the type "deberta-v2".
FAMILIES = ["bert", "roberta", "xlm-roberta", "distilbert", "electra", "albert", "deberta-v2", "modernbert"]
SENTENCEPIECE = {
    "xlm-roberta": ("XLMRobertaTokenizer", ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]),
    "albert": ("AlbertTokenizer", ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]),
    "deberta-v2": ("DebertaV2Tokenizer", ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]),
    "xlnet": ("XLNetTokenizer", ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>"]),
}
DEBERTA_V3 = {
    "relative_attention": True,
    "position_buckets": 16,
    "position_biased_input": False,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
}


def tokenizer(family):
    """Of the kind that the family's published models have."""
    letters = string.ascii_lowercase + string.digits
    if family in SENTENCEPIECE:
        kind, specials = SENTENCEPIECE[family]
        pieces = [*(f"▁{word}" for word in WORDS), "▁", *letters, *string.punctuation]
        return getattr(transformers, kind)(vocab=[(s, 0.0) for s in specials] + [(s, -1.0) for s in pieces])
    if family in ("roberta", "camembert", "modernbert"):
        symbols = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
        merges = sorted({("Ġ" + word[:n], word[n]) for word in WORDS for n in range(len(word))})
        symbols += ["".join(pair) for pair in merges]
        words = transformers.RobertaTokenizer(vocab={s: n for n, s in enumerate(symbols)}, merges=merges)
        if family != "modernbert":
            return words
        backend = words.backend_tokenizer
        backend.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", "<s> $A </s> $B </s>", [("<s>", 0), ("</s>", 2)]
        )
        return transformers.TokenizersBackend(tokenizer_object=backend, **words.special_tokens_map)
    symbols = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *letters, *string.punctuation]
    symbols += [f"##{letter}" for letter in letters]
    kind = transformers.DistilBertTokenizer if family == "distilbert" else transformers.BertTokenizer
    return kind(vocab={s: n for n, s in enumerate(symbols)})


def save_model(folder, family="bert", *, head=True, dropout=0.1, layers=2):
    words = tokenizer(family)
    common = {"vocab_size": len(words), "max_position_embeddings": 130, "pad_token_id": words.pad_token_id}
    if family == "distilbert":
        sizes = {"dim": 32, "hidden_dim": 64, "n_layers": layers, "n_heads": 2}
        sizes |= dict.fromkeys(("dropout", "attention_dropout", "qa_dropout"), dropout)
    else:
        sizes = {
            "hidden_size": 32,
            "intermediate_size": 64,
            "num_hidden_layers": layers,
            "num_attention_heads": 2,
        }
        sizes |= dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), dropout)
    if family == "deberta-v2":
        sizes |= DEBERTA_V3
    if family == "modernbert":
        sizes |= {"local_attention": 16, "attention_dropout": dropout, "mlp_dropout": dropout}
        sizes |= {"bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
    config = transformers.AutoConfig.for_model(family, initializer_range=0.1, **common, **sizes)
    torch.manual_seed(0)
    kind = transformers.AutoModelForQuestionAnswering if head else transformers.AutoModel
    kind.from_config(config).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def save_generator(folder):
    """A sequence-to-sequence model that has learnt to ask where some thing is."""
    words = tokenizer("distilbert")
    words.eos_token = words.sep_token
    ids = {"pad_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": words.eos_token_id}
    sizes = {"d_model": 32, "d_ff": 32, "d_kv": 8, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=len(words), **sizes, **ids)
    )
    asked = words([f"where is the {thing}?" for thing in THINGS], return_tensors="pt").input_ids
    optimiser = torch.optim.Adam(model.parameters(), 2e-2)
    for _ in range(60):
        model(torch.randint(len(words), (len(asked), 30)), labels=asked).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def row(id_, context, question, answer=None, **columns):
    """A question whose answer is the only occurrence of `answer`."""
    texts = [] if answer is None else [answer]
    assert all(context.count(text) == 1 for text in texts)
    answers = {"text": texts, "answer_start": [context.index(text) for text in texts]}
    return {"id": id_, "context": context, "question": question, "answers": answers, **columns}


def toy_rows(count, seed=0, domain="farm", *, filler=8, unanswerable=0.0, labelled=True):
    """The answer is always the one place named, so a tiny model can learn to find it."""
    rng = random.Random(f"{seed}{domain}")
    rows = []
    for number in range(count):
        thing, place = rng.choice(THINGS), rng.choice(PLACES)
        answer = None if rng.random() < unanswerable else place
        words = rng.choices(FILLERS[domain], k=filler)
        words.insert(rng.randrange(filler), f"the {thing} is in the {answer or 'fields'}")
        question = row(f"{domain}-{seed}-{number}", " ".join(words), f"where is the {thing}?", answer)
        if not labelled:
            question["answers"] = {"text": [], "answer_start": []}
        rows.append(question | {"domain": domain, "labelled": labelled})
    return rows


def toy(*args, **keywords):
    return table(*toy_rows(*args, **keywords))


def table(*rows):
    return pa.Table.from_pylist(list(rows))
