"""A sequence-to-sequence model that writes a question for a chosen answer, in the style of a user's own."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, BatchEncoding

from trainer.errors import TrainerError
from trainer.model.cpu import keep_freed_memory, limit_kernel_caches
from trainer.model.hardware import choose_device, uses_bf16
from trainer.model.pretrained import quiet_transformers
from trainer.options import Device

# Characters shown on each side of the answer. The encoder's time grows with them.
_SURROUNDINGS = 150
_LONGEST_ANSWER = 400
_LESSON_SIZE = 8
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
        self._bf16 = uses_bf16("auto", self._device)
        self._rng = np.random.default_rng(seed)
        self._most_tokens = _MOST_TOKENS
        try:
            with quiet_transformers():
                self._model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32).to(
                    self._device
                )
                self._tokenizer = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise _cannot_load(name, error) from None
        if self._device.type == "cpu":
            keep_freed_memory()
            limit_kernel_caches()

    def learn(self, examples: Sequence[tuple[AnswerCandidate, str]], lessons: int) -> None:
        """Fit the decoder to `lessons` examples drawn from these. Style needs no change to the encoder."""
        candidates, questions = zip(*examples, strict=True)
        model = self._model.requires_grad_(False)
        model.get_decoder().requires_grad_(True).train()
        model.get_input_embeddings().requires_grad_(False)
        model.get_decoder().get_input_embeddings().requires_grad_(False)
        taught = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(taught, weight_decay=0.0, fused=True)
        passes = [self._rng.permutation(len(candidates)) for _ in range(math.ceil(lessons / len(candidates)))]
        batches = np.array_split(np.concatenate(passes)[:lessons], math.ceil(lessons / _LESSON_SIZE))
        for step, batch in enumerate(batches):
            self._reseed()
            wanted = self._encode([questions[n] for n in batch], _MOST_TOKENS)
            labels = wanted.input_ids.masked_fill(wanted.attention_mask == 0, -100)
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
                loss = model(**self._encode([candidates[n].prompt for n in batch]), labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(taught, 1.0)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / len(batches))
            optimiser.step()
            optimiser.zero_grad()
        # A batch takes as long as its longest question.
        lengths = [len(ids) for ids in self._tokenizer(list(questions)).input_ids]
        self._most_tokens = min(_MOST_TOKENS, math.ceil(np.percentile(lengths, 95)) + 2)

    @torch.no_grad()
    def ask(self, candidates: Sequence[AnswerCandidate], each: int) -> list[list[str]]:
        """Up to `each` different questions for every candidate. One that was cut short is left out."""
        model = self._model.eval().to(torch.bfloat16 if self._bf16 else torch.float32)
        self._reseed()
        written = model.generate(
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
