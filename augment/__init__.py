"""Turn a question-answering dataset into a larger corpus in which every answer offset is still right."""
