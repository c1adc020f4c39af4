from importlib.metadata import version

import pytest

from tests.connectors import conformance
from tests.support import servers
from tests.support.live import frame_of, logs_at, metrics_at
from tests.support.proxies import as_elasticsearch, serving

pytestmark = pytest.mark.xdist_group("live")


def all_mapped_as(kind):
    return {"dynamic_templates": [{"strings": {"match_mapping_type": "string", "mapping": {"type": kind}}}]}


class TestPrometheus(conformance.MetricsConformance):
    @pytest.fixture(scope="class", params=["prometheus service", "prometheus instance", "victoria-metrics service"])
    @staticmethod
    def url(request):
        flavour, label = request.param.split()
        with servers.prometheus(frame_of(conformance.SERIES), label=label, flavour=flavour) as server:
            yield server.url

    @pytest.fixture
    def connector(self, url):
        return metrics_at(url)


class TestOpenSearch(conformance.LogsConformance):
    @pytest.fixture(scope="class", params=["ecs", "otel", "fluent-bit", "plain text", "plain keyword"])
    @staticmethod
    def url(request):
        layout, _, mapping = request.param.partition(" ")
        documents = (servers.document(line.model_dump(), layout) for line in conformance.LINES)
        with servers.logs_in(servers.opensearch(), documents, mappings=mapping and all_mapped_as(mapping)) as url:
            yield url

    @pytest.fixture
    def connector(self, url):
        return logs_at(url)


class TestOfficialClient(conformance.LogsConformance):
    @pytest.fixture(scope="class")
    @staticmethod
    def front():
        documents = (servers.document(line.model_dump()) for line in conformance.LINES)
        with (
            servers.logs_in(servers.opensearch(), documents) as url,
            serving(as_elasticsearch(url, version("elasticsearch"))) as front,
        ):
            yield front

    @pytest.fixture
    def connector(self, front):
        return logs_at(front.url, api_key="c2VjcmV0")

    def test_the_official_client_sends_the_searches_with_the_login(self, connector, front):
        connector.read(self.query)
        search = front.seen[-1]
        assert search.headers["user-agent"].startswith("elasticsearch-py")
        assert search.headers["authorization"] == "ApiKey c2VjcmV0"

    def test_an_older_server_gets_plain_json_since_it_would_refuse_the_client(self, front):
        with serving(as_elasticsearch(servers.opensearch(), "7.17.9")) as older:
            assert logs_at(older.url).read(self.query).status == "complete"
        assert not any("compatible-with" in request.headers["accept"] for request in older.seen)
