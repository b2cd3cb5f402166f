"""Find the passages that a retriever would offer beside a question's own, for scoring a reader on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nsmallest

from augment.copying.pool import SEARCHED_CHARACTERS, SEARCHED_PASSAGES, excerpt
from augment.corpus.schema import passage_id
from augment.ops.answerability import Judge
from augment.ops.collection import Collection, Lender


class Retriever:
    """Searches one collection, whichever file or domain a passage came from."""

    def __init__(self, labelled: Iterable[tuple[str, str, str]], unlabelled: Iterable[str] = ()) -> None:
        """`labelled` has a passage, a question on it, and the answer, which is empty where there is none."""
        asked: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for context, question, answer in labelled:
            asked[context].append((question, answer))
        # Passage ids are hashes, so the lowest are a fair sample, and the same in any order of the input.
        further = nsmallest(SEARCHED_PASSAGES, set(unlabelled), key=passage_id)
        self._collection = Collection(
            Lender(passage_id(text), excerpt(text, SEARCHED_CHARACTERS), tuple(asked[text]))
            for text in sorted({*asked, *further}, key=passage_id)
        )

    def __len__(self) -> int:
        return len(self._collection.lenders)

    def wrong_passages(self, question: str, context: str, answers: Iterable[str]) -> Iterator[str]:
        """The passages without any of these answers, nearest first. `context` is the one that has them."""
        judge = Judge(self._collection, question, answers, self._collection.stems_of(context))
        return (other.text for other in judge.retrieved())
