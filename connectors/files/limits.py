"""How much a file may hold. Each limit is far above real exports, and is checked before the memory is spent."""

from ops_rca_connectors.errors import InputError

KIB, MIB, GIB = 2**10, 2**20, 2**30

FILE_BYTES = 8 * GIB  # telemetry, on disk and after decompression
COMPRESSION_RATIO = 500  # real telemetry stays under 100; a decompression bomb is near 1,000
RATIO_FREE_BYTES = 64 * MIB  # the ratio is not held against anything smaller
DOCUMENT_BYTES = 256 * MIB  # a JSON document, which has to be parsed whole
SMALL_FILE_BYTES = 16 * MIB  # configuration and the like
YAML_BYTES = 8 * MIB
YAML_VALUES = 1_000_000  # with aliases expanded
LINE_BYTES = 8 * MIB
NESTING = 100
COLUMNS = 50_000
FIELDS = 1_000  # different keys in JSON records
PARQUET_CELLS = 500_000_000
CHANGES = 200_000
GRAPH_BYTES = 64 * MIB
SERIES = 1_000_000
GRAPH_ENTITIES = 50_000
GRAPH_EDGES = 200_000


def size_text(size: int) -> str:
    unit, name = next((pair for pair in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")) if size >= pair[0]), (1, "bytes"))
    return f"{size / unit:.4g} {name}"


def too_many(place: object, what: str, limit: int) -> InputError:
    return InputError(
        f"{place}: more than {limit:,} {what}, which is the limit. Export only what the incident touches."
    )
