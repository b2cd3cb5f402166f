"""One small reader for each kind of file. All of them give plain values, each with its place."""
