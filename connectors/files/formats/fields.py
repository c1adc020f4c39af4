"""What the columns and keys of an export mean. In each list, the first name that a row has wins."""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

LINE = "\0line"  # the column of every frame that places its rows in the file
LABEL_PREFIX = "label:"  # for a label whose own name would be taken for one of the bundle's columns


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TIME = _names("""
    timestamp tsns time ts realtime_timestamp datetime date_time time_stamp timestamp_utc time_utc utc timestamp_ms
    timestamp_us timestamp_ns time_ms epoch unix_time time_unix_nano event_time log_time asctime time_iso8601 time_local
    time_generated time_generated_utc time_millis t_date date created_at t 时间 时间戳 日期
""")
DAY = _names("date day log_date date_utc 日期")  # beside a column that has only the time of day
METRIC = _names("metric metric_name series series_name name measurement 指标")
VALUE = _names("value metric_value val 值 数值")
MESSAGE = _names("""
    message msg body_text body short_message log_processed_message log_processed_msg json_message json_msg log line
    text text_payload json_payload_message json_payload_msg rendered_message message_template event_original event
    log_message raw 消息 内容
""")
LEVEL = _names("""
    level log_level severity severity_text level_name error_severity levelname loglevel lvl detected_level
    log_processed_level json_level 级别 severity_number levelno priority pri s
""")
TRACE = _names("trace_id traceid oteltraceid attributes_trace_id")
KIND = _names("kind type change_type action category 类型")
SUMMARY = _names("summary title description message text change 摘要")

SERVICE = _names("""
    service service_name resource_attributes_service_name resource_service_name app app_name application
    app_kubernetes_io_name kubernetes_labels_app kubernetes_labels_app_kubernetes_io_name workload deployment
    statefulset daemonset k8s_deployment_name k8s_statefulset_name k8s_daemonset_name resource_k8s_deployment_name
    resource_attributes_k8s_deployment_name 服务
""")
POD = _names("pod pod_name kubernetes_pod_name k8s_pod_name")
PROCESS = _names("""
    container container_name kubernetes_container_name resource_labels_container_name systemd_unit syslog_identifier job
""")
HOST = _names("hostname host_name host sysname node nodename instance device 主机")
ENTITY = ("entity", *SERVICE, *POD, *PROCESS, *HOST)
NAMESPACE = _names("namespace kubernetes_namespace kubernetes_namespace_name k8s_namespace_name")
ENVIRONMENT = _names("environment env service_environment deployment_environment")
CLUSTER = _names("cluster k8s_cluster_name")

SOURCE = _names("from source src caller client parent")
TARGET = _names("to target dst destination callee server child depends_on")

# The usual spelling of each name that camelCase or a single letter hides: Serilog's, and zap's for development.
_PLAIN = {*TIME, *MESSAGE, *LEVEL, *ENTITY, *METRIC, *VALUE}
_USUAL = {name.replace("_", ""): name for name in sorted(_PLAIN)}
_LETTERS = {"@m": "message", "@mt": "message_template", "@l": "level", "@x": "exception", "L": "level", "M": "msg"}


@lru_cache(maxsize=4096)
def plain(column: str) -> str:
    """`@Timestamp`, ` Time (UTC) ` and `_source.log.level` are `timestamp`, `time_utc` and `log_level`."""
    name = re.sub(r"^(?:_source|fields)\.|\.keyword$", "", column.strip().lower())
    name = re.sub(r"[\W_]+", "_", name).strip("_")
    return _LETTERS.get(column) or (name if name in _PLAIN else _USUAL.get(name.replace("_", ""), name))


def is_reserved(label: str) -> bool:
    return plain(label) in ("timestamp", "entity", "metric", "value", "") or label.startswith(LABEL_PREFIX)


@lru_cache(maxsize=64)
def _ranks(names: tuple[str, ...]) -> dict[str, int]:
    return {name: rank for rank, name in reversed(list(enumerate(names)))}


def having(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns that go by these names, in the order of the names."""
    ranks = _ranks(tuple(names))
    return sorted(
        (column for column in columns if column != LINE and plain(column) in ranks),
        key=lambda column: ranks[plain(column)],
    )


def first_of(frame: pl.DataFrame, names: Iterable[str]) -> pl.Series:
    """For each row, the first of these fields that it has."""
    columns = [frame[name] for name in having(frame.columns, names) if frame[name].null_count() < frame.height]
    if not columns:
        return pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    if len(columns) == 1 or not columns[0].has_nulls():
        return columns[0]
    return pl.select(pl.coalesce(column.cast(pl.String) for column in columns)).to_series()


def with_one_time(frame: pl.DataFrame) -> pl.DataFrame:
    """A column of dates goes into the column that has the time of day."""
    days = having(frame.columns, DAY)
    clocks = [name for name in having(frame.columns, TIME) if name not in days]
    if not days or not clocks:
        return frame
    clock = frame[clocks[0]].cast(pl.String).str.strip_chars()
    if not clock.head(20).str.contains(r"^[0-9]{1,2}[:.][0-9]{2}(?:[:.][0-9]{2}(?:[.,:][0-9]+)?)?(?:$|[ A-Z+-])").any():
        return frame
    day = frame[days[0]].cast(pl.String).str.strip_chars().str.replace(r"[ T]0?0:00(?::00[.0]*)?$", "")
    return frame.with_columns((day + " " + clock).alias(clocks[0])).drop(days[0])


def text_of(frame: pl.DataFrame, names: Iterable[str]) -> pl.Series:
    return first_of(frame, names).cast(pl.String)
