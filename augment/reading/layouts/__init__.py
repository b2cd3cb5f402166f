"""One small reader for each way of arranging questions. All of them give `Record`s."""
