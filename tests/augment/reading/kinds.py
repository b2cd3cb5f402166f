"""Each kind of rows in memory: how to make one from a list of dicts, and how to get the list back."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def dataset(rows):
    datasets = pytest.importorskip("datasets")
    if not hasattr(datasets, "Dataset"):
        pytest.skip("Hugging Face datasets is not installed")
    return datasets.Dataset.from_list(rows)


KINDS = {
    "list": list,
    "columns": lambda rows: {name: [row[name] for row in rows] for name in rows[0]},
    "table": pa.Table.from_pylist,
    "batch": pa.RecordBatch.from_pylist,
    "polars": pl.DataFrame,
    "pandas": pd.DataFrame,
    "pandas from Parquet": lambda rows: pa.Table.from_pylist(rows).to_pandas(),
    "dataset": dataset,
}
