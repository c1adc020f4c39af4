"""Put what a log record holds beside its message, an exception or a request, into the message.

Exports and log servers share this, so that a record reads the same from either.
"""

from collections.abc import Iterable

import polars as pl

from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.templates import STATUS_LEAD

# Where shippers put the fields that a program logged.
_PARENTS = ("", "attributes_", "log_attributes_", "json_", "log_processed_", "json_payload_", "data_", "event_")


def _names(text: str) -> tuple[str, ...]:
    """As `fields.plain` spells them. A `-` is a break between words that camelCase leaves out."""
    spellings = (name.replace("-", glue) for name in text.split() for glue in ("_", ""))
    return tuple(dict.fromkeys(parent + name for name in spellings for parent in _PARENTS))


ERROR_TYPE = _names("error_type exception_type exception_exception_class err_type error_kind thrown_name")
ERROR_TEXT = (
    *_names("error-message exception_message exception_exception_message err_message error err exception"),
    *("thrown_message", "attr_error_errmsg", "attr_errmsg", "attr_message", "attr_error"),  # log4j's and MongoDB's
)
STACK = _names("error_stack-trace exception_stack-trace error_stack err_stack stack-trace stack exc_info traceback")
METHOD = _names("http_request_method http-method request-method req_method method verb httprequest_requestmethod")
PATH = _names("""
    url_path url_original http_target request-path request-uri path uri req_url http_route url_full http_url url
    httprequest_requesturl request
""")
STATUS = _names("""
    http_response_status_code http_status_code downstreamstatus response-code status-code http-status res_statuscode
    response-status httprequest_status elb_status_code status response
""")
UPSTREAM = _names("""
    nginx_ingress_controller_upstream_name proxy_upstream_name upstream-name upstream-cluster haproxy_backend_name
    backend-name upstream upstream-addr upstream-address upstream-host nginx_access_upstream_address_list serviceaddr
""")
_SECONDS = {
    **dict.fromkeys(_names("request-time duration-s duration-seconds nginx_ingress_controller_http_request_time"), 1.0),
    **dict.fromkeys(_names("duration-ms latency-ms elapsed-ms took-ms request-time-ms response-time-ms"), 1e-3),
    **dict.fromkeys(_names("duration-us latency-us"), 1e-6),
    **dict.fromkeys((*_names("duration-ns latency-ns"), "event_duration"), 1e-9),
}
DURATION = tuple(dict.fromkeys((*_SECONDS, *_names("duration response-time latency elapsed httprequest_latency"))))
ERRORS = (*ERROR_TYPE, *ERROR_TEXT, *STACK)
ALL = (*ERRORS, *METHOD, *PATH, *STATUS, *UPSTREAM, *DURATION)
KEYS = ("method", "path", "status", "duration", "upstream", "message")  # of the JSON that a request becomes

_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_PATH_CHARS = 200  # so that the status is inside the part of a line that its template is made of
_HAS_TIME = r"(?:^|[^0-9./])[0-9]+\.[0-9]+(?:$|[^0-9.])|[0-9] ?[mµun]?s\b"


def with_details(message: pl.Series, record: pl.DataFrame) -> pl.Series:
    """`record` has a column for each field, under the shipper's name for it."""
    if any(record[name].null_count() < record.height for name in fields.having(record.columns, ERRORS)):
        message = _with_error(message, record)
    if any(record[name].null_count() < record.height for name in fields.having(record.columns, STATUS)):
        message = _with_request(message, record)
    return message


def _with_error(message: pl.Series, record: pl.DataFrame) -> pl.Series:
    """A stack trace follows the message. An error that is in neither of them goes at the end of the first line."""
    texts = _columns(record, ERROR_TEXT)
    traces = (*_columns(record, STACK), *(pl.when(one.str.contains("\n")).then(one) for one in texts))
    parts = pl.select(
        message=message,
        kind=_first(_columns(record, ERROR_TYPE)),
        text=_first(pl.when(~one.str.contains("\n")).then(one) for one in texts),
        trace=_first(traces).str.strip_chars_end(),
    )
    said, kind, text, trace = map(pl.col, parts.columns)
    # A list of frames alone, as Go writes it, does not say which of its lines is the error.
    in_trace = _holds(trace, pl.coalesce(text, kind)) & trace.str.contains("Error|Exception|Traceback")
    error = pl.when(~(_holds(said, pl.coalesce(text, kind)) | in_trace)).then(_joined(": ", kind, text))
    head, rest = said.str.extract(r"^(.*)"), said.str.extract(r"(?s)\n(.*)")
    whole = _joined("\n", _joined(": ", head, error), rest, pl.when(~_holds(said, trace)).then(trace))
    return parts.select(pl.coalesce(whole, said)).to_series()


def _with_request(message: pl.Series, record: pl.DataFrame) -> pl.Series:
    """A request becomes one JSON object, unless the message is an access line that says as much."""
    target = _first(_columns(record, PATH))
    parts = pl.select(
        message=message,
        method=_first((*_columns(record, METHOD), target.str.extract(r"^([A-Z]+) "))),
        path=target.str.extract(r"^(?:[A-Z]+ )?((?:/|\w+://)[^?\s]*)").str.slice(0, _PATH_CHARS),
        status=_first(one.str.extract(r"^([1-5][0-9]{2})(?:\.0)?$") for one in _columns(record, STATUS)),
        duration=_seconds(record).round(6).cast(pl.String),
        upstream=_first(_columns(record, UPSTREAM)),
    )
    said, method, path, status, duration, upstream = map(pl.col, parts.columns)
    head, rest = said.str.extract(r"^(.*)"), said.str.extract(r"(?s)\n(.*)")
    is_access_line = (head.str.extract(rf"{STATUS_LEAD}([1-5][0-9]{{2}})\b") == status).fill_null(False)
    is_access_line &= _holds(head, pl.coalesce(method, path))
    says_all = is_access_line & (duration.is_null() | head.str.contains(_HAS_TIME))
    says_all &= upstream.is_null() | _holds(head, upstream)
    # What is left of a line that was parsed into these fields would only repeat them.
    news = pl.when(~(is_access_line | head.str.starts_with("{")) & (head != "")).then(head)
    values = (_quoted(method), _quoted(path), status, duration, _quoted(upstream), _quoted(news))
    members = (pl.lit(f'"{key}": ') + value for key, value in zip(KEYS, values, strict=True))
    line = pl.lit("{") + _joined(", ", *members) + pl.lit("}")
    is_request = status.is_not_null() & pl.coalesce(method, path, duration).is_not_null()
    return parts.select(pl.when(is_request & ~says_all).then(_joined("\n", line, rest)).otherwise(said)).to_series()


def _seconds(record: pl.DataFrame) -> pl.Expr:
    """Where neither the name nor the value has a unit, whole numbers are milliseconds and fractions are seconds."""
    is_traefik = bool(fields.having(record.columns, _names("downstreamstatus")))
    values = []
    for name in fields.having(record.columns, DURATION):
        text = pl.lit(record[name]).cast(pl.String)
        number = text.str.extract(r"^([0-9.]+(?:e-?[0-9]+)?)").cast(pl.Float64, strict=False)
        written = text.str.extract(r"[0-9] ?([mµun]?s)$").replace_strict(_UNITS, default=None, return_dtype=pl.Float64)
        guessed = pl.when(text.str.contains("[.e]")).then(1.0).otherwise(1e-9 if is_traefik else 1e-3)
        values.append(number * pl.coalesce(written, pl.lit(_SECONDS.get(fields.plain(name)), pl.Float64), guessed))
    return pl.coalesce(*values, pl.lit(None, pl.Float64))


def _columns(record: pl.DataFrame, names: Iterable[str]) -> list[pl.Expr]:
    found = (record[name].cast(pl.String) for name in fields.having(record.columns, names))
    return [pl.lit(column.replace(["", "-", "false"], None)) for column in found]


def _first(values: Iterable[pl.Expr]) -> pl.Expr:
    return pl.coalesce(*values, pl.lit(None, pl.String))


def _joined(separator: str, *parts: pl.Expr) -> pl.Expr:
    return pl.concat_str(*parts, separator=separator, ignore_nulls=True).replace("", None)


def _holds(text: pl.Expr, part: pl.Expr) -> pl.Expr:
    return text.str.contains(part, literal=True).fill_null(False)


def _quoted(text: pl.Expr) -> pl.Expr:
    escaped = text.str.replace_all(r"[\x00-\x1f]", " ").str.replace_many(["\\", '"'], ["\\\\", '\\"'])
    return pl.lit('"') + escaped + pl.lit('"')
