"""A reader: from a question and a passage, through windows and a network, to an answer."""
