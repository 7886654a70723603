"""The sums that an interval by id needs, as a Polars user would compute them. `python polars_by_id.py PATH`."""

import json
import sys

import polars as pl

hits, total = pl.col("hits"), pl.col("total")
people = (
    pl.scan_csv(sys.argv[1])
    .group_by("group", "id")
    .agg(hits=(pl.col("prediction") * pl.col("actual")).sum(), total=pl.col("actual").sum())
)
groups = people.group_by("group").agg(
    rate=hits.sum() / total.sum(),
    ids=pl.len(),
    largest=total.max(),
    hit_squares=(hits * hits).sum(),
    mixed=(hits * total).sum(),
    total_squares=(total * total).sum(),
)
rates = groups.collect(engine="streaming")["rate"]
print(json.dumps({"ratio": rates.min() / rates.max()}))
