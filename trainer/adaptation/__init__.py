"""`qa-train adapt`: the best reader that we know how to make in a given time, with the evidence."""
