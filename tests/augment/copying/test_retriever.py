from augment.copying.retriever import Retriever

OWN = "Maria Olsen designed the stone pier at Bergen."
QUESTION = "Who designed the stone pier at Bergen?"


def test_the_nearest_passages_without_the_answer_are_found_though_they_share_the_subject():
    tempting = "The stone pier at Bergen, designed long ago, is closed."
    quoting, asked_too = "The pier is by MARIA OLSEN.", "M. O. designed the stone pier at Bergen."
    labelled = [(OWN, QUESTION, "Maria Olsen"), (asked_too, QUESTION.lower(), "M. Olsen")]
    retriever = Retriever(labelled, ["Gulls nest here.", quoting, "A stone wall.", tempting])
    found = retriever.wrong_passages(QUESTION, OWN, ["Maria Olsen"])
    assert list(found) == [tempting, "A stone wall.", "Gulls nest here."]


def test_a_general_question_gets_no_passage_that_may_answer_it_in_other_words():
    general, own = "Do you share my data?", "We share data with advertisers."
    labelled = [(own, general, "with advertisers"), ("Nothing is sold.", general, "Nothing is sold")]
    retriever = Retriever(labelled, ["Partners may receive the data that you share.", "Cookies expire."])
    assert list(retriever.wrong_passages(general, own, ["with advertisers"])) == ["Cookies expire."]
