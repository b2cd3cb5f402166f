"""The built-in operations that work on one passage at a time. Each is written as a user's would be."""

from augment.ops import cloze, crop, distract, entity, move, reword, typo
from augment.ops.passage import Operation

BUILT_IN: dict[str, Operation] = {
    "entity": entity.substitute_entities,
    "distract": distract.insert_distractors,
    "crop": crop.crop,
    "move": move.move_sentences,
    "reword": reword.reword_questions,
    "typo": typo.make_typos,
    "cloze": cloze.make_cloze_questions,
}
