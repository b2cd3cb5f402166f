"""Cut a run into shard tasks, and give them to workers."""
