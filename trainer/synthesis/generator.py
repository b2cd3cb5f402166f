"""A sequence-to-sequence model that writes a question for a chosen answer, in the style of a user's own."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, BatchEncoding

from trainer.errors import TrainerError
from trainer.model.hardware import DTYPES, choose_device, choose_precision, computing_in
from trainer.model.memory import PassLimit, needing_memory
from trainer.model.pretrained import quiet_transformers
from trainer.options import Device

# Characters shown on each side of the answer. The encoder's time grows with them.
_SURROUNDINGS = 150
_LONGEST_ANSWER = 400
_BATCH_SIZE = 8
_MOST_CANDIDATES_IN_A_PASS = 256
_LEARNING_RATE = 3e-4
_MOST_TOKENS = 48
_TEMPERATURE = 0.7
_MOST_UNKNOWN = 0.05


class AnswerCandidate(NamedTuple):
    """What a question is to be asked about: `context[start:end]`."""

    context: str
    start: int
    end: int

    @property
    def prompt(self) -> str:
        end = min(self.end, self.start + _LONGEST_ANSWER)
        before = self.context[max(0, self.start - _SURROUNDINGS) : self.start]
        after = self.context[end : end + _SURROUNDINGS]
        # The words at the cuts are likely to be broken.
        if self.start > _SURROUNDINGS:
            before = before.split(" ", 1)[-1]
        if end + _SURROUNDINGS < len(self.context):
            after = after.rsplit(" ", 1)[0]
        answer = self.context[self.start : end]
        excerpt = " ".join((before + answer + after).split())
        return f"{excerpt}\n\nWrite a question about this text. The answer is: {answer}"


class Generator:
    def __init__(self, name: str, seed: int, device: Device = "auto") -> None:
        self._device = choose_device(device)
        # T5's activations overflow in fp16, so a card without bf16 runs it in fp32.
        self._precision = "bf16" if choose_precision("auto", self._device) == "bf16" else "fp32"
        self._learning_limit = PassLimit(_BATCH_SIZE, self._device)
        self._asking_limit = PassLimit(_MOST_CANDIDATES_IN_A_PASS, self._device)
        self._rng = np.random.default_rng(seed)
        self._most_tokens = _MOST_TOKENS
        try:
            with quiet_transformers():
                model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
                self._tokenizer = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise _cannot_load(name, error) from None
        with needing_memory(self._device, "the generator"):
            self._model = model.to(self._device)

    def learn(self, examples: Sequence[tuple[AnswerCandidate, str]], count: int) -> None:
        """Fit the decoder to `count` examples drawn from these. Style needs no change to the encoder."""
        model = self._model.requires_grad_(False)
        model.get_decoder().requires_grad_(True).train()
        model.get_input_embeddings().requires_grad_(False)
        model.get_decoder().get_input_embeddings().requires_grad_(False)
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(trained, weight_decay=0.0, fused=True)
        epochs = [self._rng.permutation(len(examples)) for _ in range(math.ceil(count / len(examples)))]
        batches = np.array_split(np.concatenate(epochs)[:count], math.ceil(count / _BATCH_SIZE))
        for step, batch in enumerate(batches):
            self._reseed()
            self._learning_limit.fit(partial(self._set_gradients, [examples[n] for n in batch]), len(batch))
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / len(batches))
            with needing_memory(self._device, "the generator's optimiser"):
                optimiser.step()
        model.zero_grad()
        # A batch takes as long as its longest question.
        lengths = [len(ids) for ids in self._tokenizer([question for _, question in examples]).input_ids]
        self._most_tokens = min(_MOST_TOKENS, math.ceil(np.percentile(lengths, 95)) + 2)

    def _set_gradients(self, batch: Sequence[tuple[AnswerCandidate, str]], at_once: int) -> None:
        self._model.zero_grad()
        wanted = self._encode([question for _, question in batch], _MOST_TOKENS)
        labels = wanted.input_ids.masked_fill(wanted.attention_mask == 0, -100)
        # The loss is a mean over tokens, so each pass counts by its share of them.
        shares = wanted.attention_mask.sum(dim=1) / wanted.attention_mask.sum()
        for first in range(0, len(batch), at_once):
            part = slice(first, first + at_once)
            prompts = self._encode([candidate.prompt for candidate, _ in batch[part]])
            with computing_in(self._precision, self._device):
                loss = self._model(**prompts, labels=labels[part]).loss
            (loss * shares[part].sum()).backward()

    @torch.no_grad()
    def ask(self, candidates: Sequence[AnswerCandidate], each: int) -> list[list[str]]:
        """Up to `each` different questions for every candidate. One that was cut short is left out."""
        self._model.eval().to(DTYPES[self._precision])
        self._reseed()

        def in_passes(at_once: int) -> list[list[str]]:
            parts = (candidates[first : first + at_once] for first in range(0, len(candidates), at_once))
            return [questions for part in parts for questions in self._write(part, each)]

        return self._asking_limit.fit(in_passes, len(candidates))

    def _write(self, candidates: Sequence[AnswerCandidate], each: int) -> list[list[str]]:
        written = self._model.generate(
            **self._encode([candidate.prompt for candidate in candidates]),
            do_sample=True,
            top_k=40,
            temperature=_TEMPERATURE,
            num_return_sequences=each,
            max_new_tokens=self._most_tokens,
        )
        finished = (written[:, 1:] == self._tokenizer.eos_token_id).any(dim=1).tolist()
        texts = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        whole = [text.strip() if ended else "" for text, ended in zip(texts, finished, strict=True)]
        return [list(filter(None, dict.fromkeys(whole[n : n + each]))) for n in range(0, len(whole), each)]

    def _encode(self, texts: list[str], longest: int = 256) -> BatchEncoding:
        batch = self._tokenizer(
            texts,
            padding=True,
            # Kernels are planned and kept for each shape, so there are few of them.
            pad_to_multiple_of=None if self._device.type == "cpu" else 16,
            truncation=True,
            max_length=longest,
            return_token_type_ids=False,
            return_tensors="pt",
        )
        return batch.to(self._device)

    def _reseed(self) -> None:
        torch.manual_seed(int(self._rng.integers(2**62)))


def can_write(name: str, texts: Sequence[str]) -> bool:
    """Whether a generator has the characters of `texts`. Refuses a wrong name, and loads no weights."""
    try:
        if not AutoConfig.from_pretrained(name).is_encoder_decoder:
            raise ValueError("it has no decoder")
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise _cannot_load(name, error) from None
    tokens = [token for ids in tokenizer(list(texts), truncation=True).input_ids for token in ids]
    return tokens.count(tokenizer.unk_token_id) <= _MOST_UNKNOWN * len(tokens)


def _cannot_load(name: str, error: Exception) -> TrainerError:
    return TrainerError(
        f"Cannot load the generator {name!r}: {str(error).splitlines()[0].rstrip('.')}. "
        "Give the folder or the Hugging Face name of a sequence-to-sequence model."
    )
