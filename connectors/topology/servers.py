"""What being a database, a pooler or a proxy says about the direction of an edge."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from ops_rca_connectors.prometheus.targets import PRODUCTS
from ops_rca_connectors.reading import Edge


@dataclass(frozen=True)
class Servers:
    products: Mapping[str, str] = field(default_factory=dict)
    brokers: Collection[str] = ()
    pooled: Mapping[str, str] = field(default_factory=dict)  # each server with the pooler in front of it

    @property
    def proxies(self) -> set[str]:
        return {entity for entity, product in self.products.items() if PRODUCTS[product].kind == "proxy"}

    def is_store(self, entity: str) -> bool:
        product = self.products.get(entity)
        return entity in self.brokers or (product is not None and PRODUCTS[product].kind != "proxy")

    def may_call(self, caller: str, callee: str) -> bool:
        return not self.is_store(caller) or self.is_store(callee)

    def used(self, server: str, client: str) -> Iterator[Edge]:
        """A pooler passes its clients' names on, so a client that the server lists is taken to come through it."""
        # The user or the database `postgres` is no client.
        if not self.is_store(client):
            yield Edge(source=client, target=self.pooled.get(server, server), inferred=True)
