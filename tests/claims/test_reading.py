import pytest

from ops_rca.claims.reading import read_claim
from ops_rca.claims.vocabulary import topics_for
from ops_rca.knowledge.catalogue import load_mechanisms
from ops_rca.knowledge.roles import Roles
from ops_rca.model.hypothesis import Mechanism
from tests.support.wordings import WORDINGS

MECHANISMS = load_mechanisms(Roles.load())
TOPICS = topics_for(MECHANISMS)
ENTITIES = ["settle-svc", "postgres-b", "order-sync", "geo-api", "reports", "auth", "r3", "r4", "retry-worker"]


def read(text, topics=TOPICS, aliases=None):
    """Each assertion in short, as in `not pool_exhaustion@database`."""
    short = []
    for one in read_claim(text, topics, ENTITIES, aliases).assertions:
        place = one.place
        where = ",".join(place.entities) or place.kind or (place.stranger and f"?{place.stranger}")
        what = one.topic.name if one.topic else ""
        short.append(f"{'not ' * one.denied}{what}{f'@{where}' if where else ''}{f':{place.port}' * bool(place.port)}")
    return " + ".join(short)


def test_every_mechanism_has_wordings():
    shared = {name for topic in topics_for(MECHANISMS) for name in topic.also}
    assert set(WORDINGS) | shared == {mechanism.name for mechanism in MECHANISMS}


@pytest.mark.parametrize("mechanism", WORDINGS)
def test_wordings_of_each_mechanism(mechanism):
    expected = mechanism.removeprefix("bad_")
    assert {text: read(text).partition("@")[0] for text in WORDINGS[mechanism]} == dict.fromkeys(
        WORDINGS[mechanism], expected
    )


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("the database connection pool is full", "pool_exhaustion@database"),
        ("数据库连接池满了", "pool_exhaustion@database"),
        ("isn't it the pool?", "pool_exhaustion"),
        ("是不是连接池满了？", "pool_exhaustion"),
        ("order-sync's database pool is exhausted", "pool_exhaustion@database"),
        ("monitoring reports that the pool is full", "pool_exhaustion"),
        ("Root cause: DB pool exhaustion. Recommendation: add retries.", "pool_exhaustion@database"),
        ("settle-svc exhausted its connection pool", "pool_exhaustion@settle-svc"),
        ("settle-svc: retry storm", "retry_storm@settle-svc"),
        ("the consumer Settle-Svc is retrying", "retry_storm@settle-svc"),
        ("the geo service is slow", "slow_dependency@geo-api"),
        ("retry-worker is slow", "slow_dependency@retry-worker"),
        ("the deploy of geo-api caused it", "deploy@geo-api"),
        ("it's the network", "network"),
        ("it's the database", "@database"),
        ("MTU mismatch between r3 and r4", "mtu_mismatch@r3,r4"),
        ("r3的eth0端口抖动", "link_flap@r3:eth0"),
        # Which side of the sentence is the cause
        ("order-sync is late because the pool is full", "pool_exhaustion"),
        ("the pool is full because of retries", "retry_storm"),
        ("the pool was exhausted by retries from settle-svc", "retry_storm@settle-svc"),
        ("a retry storm filled the pool", "retry_storm"),
        ("连接池满是消费者重试导致的", "retry_storm@consumer"),
        ("因为连接池满了，所以任务延迟", "pool_exhaustion"),
        ("数据库被消费者重试打满了", "retry_storm@consumer"),
        ("The pool is full. This causes retries. I saw a chart, which agrees.", "pool_exhaustion"),
        ("根因：数据库连接池已满，导致任务延迟。建议增加重试。", "pool_exhaustion@database"),
        ("消费者重试打满了连接池", "retry_storm@consumer"),
        ("连接池可能满了", "pool_exhaustion"),
        ("too many clients already", "pool_exhaustion"),
        ("Evidence: pool full. Fix: increase the memory.", "pool_exhaustion"),
        # Denials
        ("The pool is full. CPU and memory are normal.", "pool_exhaustion + not cpu_saturation + not memory_leak"),
        ("it's not the pool, it's the retries", "not pool_exhaustion + retry_storm"),
        ("不是连接池满导致的，而是重试风暴", "not pool_exhaustion + retry_storm"),
        ("connections are not exhausted", "not pool_exhaustion"),
        ("连接池没满", "not pool_exhaustion"),
        ("the lag isn't caused by the pool", "not pool_exhaustion"),
        ("the deploy did not cause it", "not deploy"),
        ("数据库没问题", "not @database"),
        ("auth is not healthy", "@auth"),
        # Names that no entity has, and what cannot be read
        ("payments is slow", "slow_dependency@?payments"),
        ("支付服务很慢", "slow_dependency@?支付"),
        ("下游服务很慢", "slow_dependency@dependency"),
        ("a retry storm in payments-svc", "retry_storm@?payments-svc"),
        ("the pool is full because of cosmic rays", ""),
        ("the database was hit by a meteor", ""),
        ("the thread pool is full", ""),
        ("水逆", ""),
    ],
)
def test_sentences(text, reading):
    assert read(text) == reading


def test_an_alias_names_its_entity():
    assert read("结算服务在重试", aliases={"结算服务": "settle-svc"}) == "retry_storm@settle-svc"


def test_a_users_mechanism_is_known_by_its_name_and_its_title():
    own = Mechanism(name="clock_drift", title="skewed clock", requires=[{"check": "changed"}])
    topics = topics_for([*MECHANISMS, own])
    assert read("clock drift on auth", topics) == read("auth has a skewed clock", topics) == "clock_drift@auth"
