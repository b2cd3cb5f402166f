import pytest
from hypothesis import given
from hypothesis import strategies as st

from trainer.model.dictation import tidied


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("when does the ferry leave", "When does the ferry leave?"),
        ("pH of blood", "pH of blood?"),
        ("mg per dose", "mg per dose?"),
        ("Who no when did the pier open?", "When did the pier open?"),
        ("what is no who is the captain", "Who is the captain?"),
        ("In 1887, what year, sorry, who built it?", "In 1887, who built it?"),
        ("Who built the tower, no wait, the pier?", "Who built the pier?"),
        ("who built the tower i mean the pier no sorry the ferry", "Who built the ferry?"),
        ("Where did the ferry sink, or rather when?", "When did the ferry sink?"),
        ("Why was the old stone pier built scratch that who paid for it?", "Who paid for it?"),
    ],
)
def test_a_dictated_question_is_read_as_it_was_meant(said, meant):
    assert tidied(said) == meant


@pytest.mark.parametrize(
    "question",
    [
        "Which cell has no cell wall?",
        "How do I learn to say no to a customer?",
        "When should staff say sorry when a parcel is late?",
        "On what day did they vote no on the bill?",
        "Why must cars wait when the light is red?",
        "When or where is the ferry cheaper?",
        "What does the ER do when the doctor is away?",
        "What should I do if the test says no when the patient has symptoms?",
        "What if the dialog shows no when it asks to reboot?",
        "Who voted no when the bill passed?",
        "What do I mean when I say consent?",
        "What is the copay for the er for a child?",
        "What is a kernel oops when the driver loads?",
        "How do I set PermitRootLogin to no to block root?",
        "What is the fee for a ticket with no wait for the ferry to Bergen?",
        "What is the age of the rocks in um which they are found?",
        "When the test shows no, what should I do?",
        "Of those who responded no, how many were women?",
        "What if my landlord responds no, who do I ask?",
        "How to tell if I mean to hurt someone?",
        "Who approved the claim, and if no, why?",
        "Where is my order? I'm sorry, who do I contact?",
        "What is better, to rent or rather to buy?",
        "How do I show what I meant I would do?",
        "Why does my dog scratch that dog bed?",
        "Wann hat die Firma gesagt, dass er die Rechnung zahlen muss?",
        "¿Por qué a Juan, no, a María?",
        # It is not plain how much these take back, so the model gets all of them.
        "Where were Olsen, I mean Brandt, and the crew sent?",
        "What is the depth of the harbour at Bergen, sorry, the width?",
        "渡轮什么时候开",
        "",
    ],
)
def test_any_other_question_stays_as_it_is(question):
    assert tidied(question) == question


@given(st.lists(st.sampled_from(["no", "what", "the", "uh", ",", "?", "or", "rather", "pier", "\n", ""])))
def test_tidying_adds_no_word(words):
    question = " ".join(words).strip()
    assert set(tidied(question).lower().replace("?", " ").split()) <= set(words)
