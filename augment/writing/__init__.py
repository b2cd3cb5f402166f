"""Write corpora. Every row that is written goes through `encode_shard`, which checks its spans."""

from augment.writing.folder import write_corpus, write_parts
from augment.writing.resuming import CorpusFolder
from augment.writing.shards import Shard, encode_shard

__all__ = ["CorpusFolder", "Shard", "encode_shard", "write_corpus", "write_parts"]
