"""A shallow grammar of English: enough to find the parts of a plain clause, or to say that it cannot."""
