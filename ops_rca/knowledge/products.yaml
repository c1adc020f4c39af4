# Kinds of server. An error that quotes a client library is about the server of that kind that the observer uses.
#   server  searched in the names of an entity's own series, as lower-case words joined by _; failing that, in its name
#   client  searched in an error line
#   fronts  the products behind a pooler, whose clients it also serves
#   queues  it hands work from some of its users to others
#   resolves  it answers everyone's name lookups
version: 1
products:
  postgres:
    server: '^pg_|(^|_)postgres'
    client: 'psycopg|asyncpg|\bpgx\b|\bpq: |PSQLException|org.postgresql|Npgsql|\bPG::|SQLSTATE|remaining connection slots|too many clients|canceling statement due to|query_wait_timeout|could not extend file'
  pgbouncer: {server: '(^|_)pgbouncer', client: 'pgbouncer|no more connections allowed', fronts: [postgres]}
  mysql:
    server: '(^|_)(mysql|mariadb)'
    client: 'mysql|mariadb|\bER_[A-Z_]{4,}|\bError 1\d{3}\b|Lock wait timeout exceeded|Too many connections|Access denied for user|PROTOCOL_(CONNECTION_LOST|SEQUENCE_TIMEOUT)|Query inactivity timeout'
  proxysql: {server: '(^|_)proxysql', client: 'proxysql', fronts: [mysql]}
  redis: {server: '(^|_)(redis|valkey)', client: 'redis|valkey|jedis|lettuce|maxmemory|\b(MISCONF|NOAUTH|WRONGPASS)\b'}
  memcached: {server: '(^|_)memcache', client: 'memcache|memjs|pylibmc'}
  mongodb: {server: '(^|_)mongo', client: 'mongo|server ?selection ?(error|timeout)'}
  etcd: {server: '(^|_)etcd', client: 'etcd|mvcc:|clientv3'}
  elasticsearch: {server: '(^|_)(elasticsearch|opensearch)', client: 'elasticsearch|opensearch'}
  cassandra: {server: '(^|_)(cassandra|scylla)', client: 'cassandra|datastax|gocql'}
  rabbitmq: {server: '(^|_)rabbit', client: 'amqp|\bpika\b|rabbitmq|kombu|Exception \(\d{3}\) Reason', queues: true}
  kafka: {server: '^kafka_(server|topic|consumergroup|brokers)|^kafka(_\d+|_main|_broker)?$', client: 'kafka\.\w*\.?errors|rdkafka|NoBrokersAvailable|NotLeader|broker may not be available', queues: true}
  nats: {server: '^(gnatsd|nats|jetstream)(_|$)', client: '\bnats(: |\.(errors|js|aio)|$| )|Nats\w*Error|jetstream', queues: true}
  beanstalkd: {server: '(^|_)beanstalk', client: 'beanstalk|greenstalk', queues: true}
  mqtt: {server: '(^|_)(mosquitto|emqx)', client: 'mqtt|\bpaho\b', queues: true}
  activemq: {server: '(^|_)(activemq|artemis)', client: 'activemq|JMSException|\bstomp', queues: true}
  nsq: {server: '(^|_)nsqd?(_|$)', client: '\bnsqd?\b', queues: true}
  pulsar: {server: '(^|_)pulsar', client: 'pulsar', queues: true}
  gearman: {server: '(^|_)gearman', client: 'gearman', queues: true}
  zookeeper: {server: '(^|_)zookeeper|^zk_', client: 'zookeeper|KeeperException|\bkazoo|\bzk: '}
  consul: {server: '(^|_)consul(_|$)', client: '\bconsul\b'}
  clickhouse: {server: '(^|_)click_?house', client: 'clickhouse|DB::Exception'}
  influxdb: {server: '(^|_)influx', client: 'influx'}
  couchdb: {server: '(^|_)couch(db|base)', client: 'couch(db|base)'}
  solr: {server: '(^|_)solr', client: 'solr'}
  sqlserver: {server: '(^|_)(mssql|sqlserver)', client: 'SQLServerException|SqlClient|mssql|SQL Server'}
  oracle: {server: '(^|_)oracle', client: '\bORA-\d{5}|oracledb|cx_Oracle'}
  s3: {server: '(^|_)(minio|seaweed|radosgw|s3(_|$))', client: 'minio|\bS3(Error|Exception)?\b|NoSuchBucket|(Put|Get)Object'}
  ldap: {server: 'ldap|(^|_)(slapd|dirsrv)', client: 'ldap'}
  smtp: {server: '(^|_)(postfix|exim|opensmtpd|smtp)', client: 'smtp|nodemailer'}
  dns: {server: '(^|_)(bind9?|named|coredns|unbound|dnsmasq|pdns|powerdns|knot|dns)(_|$)', client: '\b(coredns|dnsmasq)\b', resolves: true}
