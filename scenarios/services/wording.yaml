# event: {dialect: "LEVEL format string"}. The `client_` entries are the database's words inside a client's line.
request:
  java: "INFO Completed 200 OK for GET /v1/items/{id} in {ms} ms"
  go: "info msg=\"request served\" method=GET path=/v1/items/{id} status=200 duration={ms}ms"
  python: "INFO {ip}:{pid} - \"GET /v1/items/{id} HTTP/1.1\" 200 OK {ms}ms"
  chinese: "INFO 请求处理完成 单号={id} 耗时{ms}毫秒"
flaky:
  java: "ERROR Failed to render thumbnail {id}: unsupported image type"
  go: "error msg=\"template lookup failed\" id={id} err=\"not found\""
  python: "ERROR could not refresh banner {id}: 404 from cdn"
  chinese: "ERROR 获取推荐位失败 编号={id} 已使用默认值"
started:
  java: "INFO Started {name} {version} in {small}.{n} seconds"
  go: "info msg=\"starting {name}\" version={version}"
  python: "INFO Application startup complete: {name} {version}"
  chinese: "INFO 服务 {name} 启动完成 版本 {version}"
  postgres: "LOG database system is ready to accept connections"
  mysql: "INFO [System] [MY-010931] [Server] /usr/sbin/mysqld: ready for connections. Version: '8.0.36'"
  redis: "INFO * Server initialized. Ready to accept connections tcp"
slow_request:
  java: "WARN Slow request GET /v1/items/{id} took {ms} ms"
  go: "warn msg=\"slow request\" path=/v1/items/{id} duration={ms}ms"
  python: "WARNING request {id} took {ms} ms, over the 1000 ms budget"
  chinese: "WARN 慢请求 单号={id} 耗时{ms}毫秒"
starved:
  java: "WARN HikariPool-1 - Thread starvation or clock leap detected (housekeeper delta={small}s{n}ms)."
  go: "warn msg=\"scheduler latency high, shedding load\" runnable={n}"
  python: "WARNING Executing <Task pending name='Task-{pid}'> took {small}.{n} seconds"
  chinese: "WARN CPU使用率过高，任务排队 队列长度={n}"
  kernel: "ERROR kernel: watchdog: BUG: soft lockup - CPU#{small} stuck for 2{small}s! [log-shipper:{pid}]"
collecting:
  java: "WARN GC({pid}) Pause Full (G1 Compaction Pause) 1009M->987M(1024M) {ms}ms"
  go: "warn msg=\"heap near GOMEMLIMIT\" gc_pause={ms}ms"
  python: "WARNING gc: generation 2 collection took {ms} ms, 0 unreachable"
  chinese: "WARN 频繁Full GC，停顿{ms}毫秒，老年代使用率过高"
out_of_memory:
  java: "ERROR java.lang.OutOfMemoryError: Java heap space"
  go: "fatal fatal error: runtime: out of memory"
  python: "ERROR Worker (pid:{pid}) was sent SIGKILL! Perhaps out of memory?"
  chinese: "ERROR 内存溢出，进程即将退出 java.lang.OutOfMemoryError: Java heap space"
start_failed:
  java: "ERROR Application run failed: Could not resolve placeholder 'SIGNING_KEY' in value \"${{SIGNING_KEY}}\""
  go: "fatal panic: required key SIGNING_KEY missing value"
  python: "CRITICAL Worker failed to boot. KeyError: 'SIGNING_KEY'"
  chinese: "ERROR 应用启动失败：缺少配置项 SIGNING_KEY"
back_off:
  kubelet: "WARN Back-off restarting failed container {name} in pod {pod}"
bug:
  java: "ERROR java.lang.NullPointerException: Cannot invoke \"Region.code()\" because \"region\" is null (request {id})"
  go: "error http: panic serving {ip}:{pid}: runtime error: invalid memory address or nil pointer dereference"
  python: "ERROR Exception in ASGI application: AttributeError: 'NoneType' object has no attribute 'code' ({id})"
  chinese: "ERROR 处理请求异常 单号={id} 空指针 java.lang.NullPointerException"
token_rejected:
  java: "WARN JwtValidationException: Jwt used before its nbf claim (request {id})"
  go: "warn msg=\"rejecting request\" id={id} err=\"token used before issued\""
  python: "WARNING ImmatureSignatureError: The token is not yet valid (iat), request {id}"
  chinese: "WARN 令牌校验未通过：尚未生效 单号={id}"
handshake_failed:
  java: "WARN Handshake failed for client {ip}: SSLHandshakeException: Received fatal alert: certificate_expired"
  go: "error http: TLS handshake error from {ip}:{pid}: remote error: tls: expired certificate"
  python: "WARNING SSL handshake with {ip} failed: [SSL: SSLV3_ALERT_CERTIFICATE_EXPIRED] sslv3 alert certificate expired"
  chinese: "WARN TLS握手失败 客户端={ip} 证书已过期"
call_unresolved:
  java: "ERROR I/O error on GET request: java.net.UnknownHostException: {target}.corp.internal"
  go: "error msg=\"call failed\" err=\"dial tcp: lookup {target}.corp.internal on 10.96.0.10:53: server misbehaving\""
  python: "ERROR ConnectError calling {target}: [Errno -3] Temporary failure in name resolution"
  chinese: "ERROR 调用 {target} 失败：域名解析失败"
call_refused:
  java: "ERROR I/O error on GET request for \"https://{target}/v1/items\": Connection refused"
  go: "error msg=\"call to {target} failed\" err=\"dial tcp {ip}:8443: connect: connection refused\""
  python: "ERROR ConnectError calling {target}: [Errno 111] Connection refused"
  chinese: "ERROR 调用 {target} 失败：连接被拒绝"
call_untrusted:
  java: "ERROR I/O error on GET request for \"https://{target}/v1/items\": PKIX path validation failed: validity check failed"
  go: "error msg=\"call to {target} failed\" err=\"tls: failed to verify certificate: x509: certificate has expired or is not yet valid\""
  python: "ERROR ConnectError calling {target}: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: certificate has expired"
  chinese: "ERROR 调用 {target} 失败：证书校验不通过"
call_timeouts:
  java: "ERROR I/O error on GET request for \"https://{target}/v1/items\": Read timed out after {ms} ms"
  go: "error msg=\"call to {target} failed\" err=\"context deadline exceeded (Client.Timeout exceeded while awaiting headers)\""
  python: "ERROR ReadTimeout calling {target}: no answer within {ms} ms"
  chinese: "ERROR 调用 {target} 超时 {ms}毫秒"
call_errors:
  java: "ERROR 500 Internal Server Error on GET request for \"https://{target}/v1/items/{id}\""
  go: "error msg=\"call to {target} failed\" status=500 id={id}"
  python: "ERROR Server error '500 Internal Server Error' for url 'https://{target}/v1/items/{id}'"
  chinese: "ERROR 调用 {target} 返回错误 状态码=500 单号={id}"
pool_timeout:
  java: "ERROR HikariPool-1 - Connection is not available, request timed out after {ms}ms."
  go: "error msg=\"acquire database connection\" waited={ms}ms err=\"context deadline exceeded\""
  python: "ERROR QueuePool limit of size {size} overflow 0 reached, connection timed out, timeout {ms} ms"
  chinese: "ERROR 获取数据库连接超时，已等待{ms}毫秒"
query_failed:
  java: "ERROR SQLException: {reason}"
  go: "error msg=\"query failed\" err=\"{reason}\""
  python: "ERROR OperationalError: {reason}"
  chinese: "ERROR 数据库操作失败：{reason}"
client_refused:
  postgres: "FATAL: remaining connection slots are reserved for non-replication superuser connections"
  mysql: "Error 1040 (08004): Too many connections"
client_lock_timeout:
  postgres: "canceling statement due to lock timeout"
  mysql: "Lock wait timeout exceeded; try restarting transaction"
client_disk_full:
  postgres: "could not extend file: No space left on device"
  mysql: "Error 1114 (HY000): The table 'items' is full"
published:
  java: "INFO Published {small} events to {topic}, last id {id}"
  go: "info msg=\"published\" topic={topic} count={small} last={id}"
  python: "INFO sent {small} messages to {topic}, last id {id}"
  chinese: "INFO 已发送{small}条消息到 {topic} 最后编号={id}"
backfill:
  java: "INFO History backfill: published chunk {n} of 1000 records to {topic}"
  go: "info msg=\"replaying archive\" topic={topic} chunk={n} records=1000"
  python: "INFO bulk import: queued chunk {n} with 1000 rows for {topic}"
  chinese: "INFO 历史数据补发：第{n}批 1000条 发往 {topic}"
handled:
  java: "INFO Processed message {id} in {ms} ms"
  go: "info msg=\"job done\" id={id} duration={ms}ms"
  python: "INFO Task tasks.handle[{id}] succeeded in {ms} ms"
  chinese: "INFO 消息处理成功 编号={id} 耗时{ms}毫秒"
retrying:
  java: "WARN Message {id} failed with TimeoutException after {ms} ms, scheduling retry {small}"
  go: "warn msg=\"handler deadline exceeded, requeueing\" id={id} after={ms}ms attempt={small}"
  python: "WARNING Task tasks.handle[{id}] retry: Retry in 0s: SoftTimeLimitExceeded({ms} ms)"
  chinese: "WARN 消息处理超时（{ms}毫秒），第{small}次重试 编号={id}"
poison:
  java: "ERROR Error deserializing message from {topic} at offset {offset}: JsonParseException: Unexpected character; will redeliver"
  go: "error msg=\"cannot decode message, requeueing\" queue={topic} id={offset} err=\"invalid character '<' looking for beginning of value\""
  python: "CRITICAL Can't decode message body: DecodeError, queue {topic}, message {offset}, redelivered=True"
  chinese: "ERROR 消息反序列化失败，重新投递 主题={topic} 位点={offset}"
poll_timeout:
  kafka: "WARN [Consumer groupId={group}] consumer poll timeout has expired. This means the time between subsequent calls to poll() was longer than the configured max.poll.interval.ms"
revoked:
  kafka: "INFO [Consumer groupId={group}] Revoke previously assigned partitions {topic}-{small}"
commit_failed:
  kafka: "ERROR CommitFailedException: Offset commit cannot be completed since the consumer is not part of an active group"
rejoining:
  kafka: "INFO [Consumer groupId={group}] (Re-)joining group"
rebalancing:
  kafka: "INFO [GroupCoordinator 1]: Preparing to rebalance group {group} in state PreparingRebalance with old generation {n}"
batch_done:
  java: "INFO Batch {id} complete: {n} rows in {ms} ms"
  go: "info msg=\"batch copied\" rows={n} duration={ms}ms"
  python: "INFO exported {n} rows in {ms} ms"
  chinese: "INFO 同步完成 {n}行 耗时{ms}毫秒"
behind:
  java: "WARN Sync is {seconds} s behind schedule"
  go: "warn msg=\"falling behind\" lag={seconds}s"
  python: "WARNING export is late by {seconds} s"
  chinese: "WARN 同步任务延迟{seconds}秒"
routine:
  postgres: "LOG automatic analyze of table \"app.public.items\" system usage: elapsed: 0.{n} s"
  mysql: "INFO [Note] [MY-011953] [InnoDB] Page cleaner flushed {n} pages"
  rabbitmq: "INFO <0.{pid}.0> accepting AMQP connection <0.{pid}.0> ({ip}:{pid} -> 10.8.0.5:5672)"
  kafka: "INFO [LocalLog partition={topic}-{small}] Rolled new log segment at offset {id} in {small} ms."
  redis: "INFO - Accepted {ip}:{pid}"
  coredns: "INFO [INFO] {ip}:{pid} - {pid} \"A IN kubernetes.default.svc.cluster.local. udp 54 false 512\" NOERROR"
  kernel: "INFO systemd[1]: run-containerd-runc-{id}.mount: Deactivated successfully."
slow_query:
  postgres: "LOG duration: {ms}.{n} ms  execute <unnamed>: UPDATE items SET state = $1 WHERE id = $2"
  mysql: "INFO # Query_time: {ms} ms Rows_examined: {n} UPDATE items SET state = ? WHERE id = ?"
refused:
  postgres: "FATAL remaining connection slots are reserved for non-replication superuser connections"
  mysql: "WARN [Warning] [MY-000000] [Server] Too many connections"
lock_wait:
  postgres: "LOG process {pid} still waiting for ShareLock on transaction {id} after 1000.{n} ms; Process holding the lock: {holder}"
  mysql: "WARN [Warning] [InnoDB] Lock wait timeout exceeded for transaction {id}, blocked by thread {holder}"
disk_full:
  postgres: "ERROR could not extend file \"base/16384/{pid}\": No space left on device"
  mysql: "ERROR [ERROR] [MY-000035] [Server] Disk is full writing './binlog.000{n}' (OS errno 28 - No space left on device)."
stopping:
  redis: "WARN # Received SIGTERM scheduling shutdown..."
upstream_lost:
  coredns: "ERROR [ERROR] plugin/errors: 2 corp.internal. A: read udp {ip}:{pid}->10.0.0.53:53: i/o timeout"
