"""Settings of a Jaeger or Tempo source."""

from pydantic import Field

from ops_rca_connectors.endpoint import Endpoint


class JaegerOptions(Endpoint):
    name: str = "jaeger"
    max_traces: int = Field(1_000, ge=1, description="Traces in one sample.")

    def request_headers(self) -> dict[str, str]:
        """Jaeger has a header of its own for the tenant. `headers` can name another."""
        headers = super().request_headers()
        return {"x-tenant": self.tenant} | headers if self.tenant else headers


class TempoOptions(Endpoint):
    name: str = "tempo"
    max_traces: int = Field(200, ge=1, description="Traces in one sample. Each takes a request.")
