"""Has DuckDB write a log of so many rows, drawn from so many pairs, as a folder of Parquet."""

import sys

import duckdb


def main(folder: str, rows: str, pairs: str) -> None:
    log = f"""
        SELECT (pair // 20)::INTEGER AS user_id, 'sku-' || hash(pair) % 20000 AS item_id,
            (1 + hash(i + 1) % 5)::FLOAT AS quantity, to_timestamp(1700000000 + i // 2) AS bought_at
        FROM (SELECT range AS i, hash(range) % {int(pairs)} AS pair FROM range({int(rows)}))
    """
    duckdb.execute(f"COPY ({log}) TO ? (FORMAT parquet, FILE_SIZE_BYTES '100MB')", [folder])


if __name__ == "__main__":
    main(*sys.argv[1:])
