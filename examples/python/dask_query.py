"""Runs one query over many files on a Dask cluster, and prints what FORMAT jsonl would.

python dask_query.py 'select path, median(time)' runs/
"""

import json
import sys

import caliq
from dask.distributed import Client, LocalCluster

TASKS = 32
FAN_IN = 8


def run_on(client: Client, query: caliq.Query, inputs: list[str]) -> caliq.Result:
    """Each task reads a stretch of the files, and neighbours are combined until one is left."""
    files = caliq.files(inputs)
    size = -(-len(files) // TASKS)
    parts = [
        client.submit(query.partial, files[start : start + size], threads=1, pure=False)
        for start in range(0, len(files), size)
    ]
    while len(parts) > 1:
        parts = [
            client.submit(caliq.combine, parts[start : start + FAN_IN], threads=1)
            for start in range(0, len(parts), FAN_IN)
        ]
    whole: caliq.Partial = parts[0].result()
    return whole.result()


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    query = caliq.Query(sys.argv[1])
    with LocalCluster(dashboard_address=None) as cluster, Client(cluster) as client:
        result = run_on(client, query, sys.argv[2:])
    for row in result:
        print(json.dumps({name: value for name, value in row.items() if value is not None}))


if __name__ == "__main__":
    main()
