"""Reach Elasticsearch through its official client, and the servers that the client refuses with plain JSON."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from ops_rca_connectors.http import Http, SourceError, describe_error

Json = dict[str, Any]
_LENIENT = {"ignore_unavailable": "true", "allow_no_indices": "true"}


@dataclass(frozen=True)
class Product:
    flavour: str
    version: str
    client: str  # "official" or "plain JSON"


class Transport:
    """Knows two calls, and both only read."""

    def __init__(self, http: Http) -> None:
        self.http = http
        self._lock = threading.Lock()
        self._product: Product | None = None
        self._official: Any = None

    def product(self) -> Product:
        with self._lock:
            if not self._product:
                product = self._identify()
                self._official = self._official_client() if product.client == "official" else None
                self._product = product
            return self._product

    def search(self, index: str, body: Json) -> Json:
        # The server gives up first, and answers with what it has.
        body = {**body, "timeout": f"{round(self.http.endpoint.timeout * 800)}ms"}
        if self.product().client == "official":
            return self._through_client(lambda client: client.search(index=index, body=body, **_LENIENT))
        return self._plain("POST", index, "_search", params=_LENIENT, json=body)

    def field_caps(self, index: str, fields: str, unmapped: bool = False) -> Json:
        params = {"fields": fields, "include_unmapped": str(unmapped).lower(), **_LENIENT}
        if self.product().client == "official":
            # The client's own method moves `fields` into the body, where not every server or gateway looks for it.
            path, accept = _path(index, "_field_caps"), {"accept": "application/json"}
            return self._through_client(
                lambda client: client.perform_request("GET", path, params=params, headers=accept)
            )
        return self._plain("GET", index, "_field_caps", params=params)

    def close(self) -> None:
        if self._official:
            self._official.close()

    def _plain(self, method: str, index: str, action: str, **arguments: Any) -> Json:
        return dict(self.http.json(method, _path(index, action), **arguments))

    def _identify(self) -> Product:
        try:
            about, headers = self.http.exchange("GET", "/")
        except SourceError as error:
            if error.status in (403, 404):  # a login that may only search, or a serverless OpenSearch
                return Product("Elasticsearch-compatible", "", "plain JSON")
            raise
        build = about.get("version") if isinstance(about, dict) else None
        if not isinstance(build, dict):
            raise SourceError(f"{self.http.endpoint.url} did not answer as Elasticsearch or OpenSearch does")
        number = str(build.get("number", ""))
        if headers.get("X-Elastic-Product") != "Elasticsearch":
            return Product("OpenSearch" if build.get("distribution") else "Elasticsearch", number, "plain JSON")
        # A server accepts the client of its own major version and of the one before.
        major = int(version("elasticsearch").partition(".")[0])
        fits = number.partition(".")[0] in (str(major), str(major + 1))
        return Product("Elasticsearch", number, "official" if fits else "plain JSON")

    def _official_client(self) -> Any:
        from elasticsearch import Elasticsearch

        endpoint = self.http.endpoint
        tls: Json = {}
        if endpoint.url.startswith("https"):
            files = {"ca_certs": endpoint.ca_file, "client_cert": endpoint.cert_file, "client_key": endpoint.key_file}
            tls = {"verify_certs": endpoint.verify_tls, **{name: str(path) for name, path in files.items() if path}}
        scheme, _, rest = endpoint.url.partition("://")
        host, slash, path = rest.partition("/")
        port = "" if ":" in host.rpartition("]")[2] else ":443" if scheme == "https" else ":80"
        return Elasticsearch(
            f"{scheme}://{host}{port}{slash}{path}",
            request_timeout=endpoint.timeout,
            max_retries=0,
            connections_per_node=endpoint.concurrency,
            **tls,
        )

    def _through_client(self, call: Callable[[Any], Any]) -> Json:
        import elasticsearch

        def send() -> Json:
            try:
                return dict(call(self._official.options(headers=self.http.endpoint.request_headers())).body)
            except elasticsearch.ApiError as error:
                raise self.http.refusal(error.meta.status, describe_error(error.body)) from None
            except elasticsearch.ConnectionTimeout:
                raise self.http.timed_out() from None
            except elasticsearch.SSLError:
                raise self.http.untrusted() from None
            except elasticsearch.TransportError:
                raise self.http.unreachable() from None

        return self.http.guarded(send)


def _path(index: str, action: str) -> str:
    return f"/{quote(index, safe=',*')}/{action}"


def shortfalls(answer: Json) -> list[str]:
    """Why an answer with HTTP status 200 is still incomplete."""
    found = ["the search timed out"] if answer.get("timed_out") else []
    shards, clusters = answer.get("_shards", {}), answer.get("_clusters", {})
    if missing := max(shards.get("failed", 0), shards.get("total", 0) - shards.get("successful", 0)):
        why = f": {describe_error(shards['failures'])[:160]}" if shards.get("failures") else ""
        found.append(f"{missing} of {shards['total']} shards did not answer{why}")
    if any(clusters.get(state) for state in ("skipped", "partial", "failed")):
        found.append("a remote cluster did not answer in full")
    return found
