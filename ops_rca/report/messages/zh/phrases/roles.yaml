# The titles of the roles in ops_rca/knowledge/roles.yaml. No two may read alike, since evidence is told apart by its words.
version: 1
phrases:
  latency: 延迟
  latency of outgoing calls: 对外调用延迟
  time spent: 耗时
  time on the way to it: 传输耗时
  errors: 错误
  failed outgoing calls: 对外调用失败
  timeouts: 超时
  success rate: 成功率
  probe success: 拨测成功率
  liveness: 存活状态
  waiting for a connection: 等待连接
  lag: 消费延迟
  job duration: 任务耗时
  refused connections: 连接被拒
  connections refused to one user: 单个用户的连接被拒
  losses: 丢失
  retransmissions: 重传
  restarts: 重启
  crashes: 崩溃
  process stops: 进程停止
  unhandled exceptions: 未处理异常
  unreadable messages: 无法解析的消息
  consumer rebalances: 消费者重平衡
  certificate errors: 证书错误
  failed name lookups: 域名解析失败
  lock waits: 锁等待
  failed disk writes: 磁盘写入失败
  out-of-memory events: 内存不足事件
  alarms: 告警
  alarms that were cleared: 已清除的告警
  overload: 过载
  a log statement that fell silent: 某条日志不再打印
  a skipped step: 步骤被跳过
  calls to a dependency: 对依赖的调用
  failed connections: 连接失败
  rejected requests: 请求被拒
  requests for something missing: 请求的目标不存在
  rate limiting: 限流
  a used-up limit: 资源用尽
  failed requests: 请求失败
  clients that gave up: 客户端放弃请求
  retries: 重试
  traffic: 流量
  messages published: 消息生产量
  signalling: 信令量
  bulk work: 批量任务
  work done: 处理量
  messages arriving: 消息流入量
  cache misses: 缓存未命中
  cache hit rate: 缓存命中率
  cached keys: 缓存键数量
  cache flushes: 缓存清空
  backlog: 积压
  redeliveries: 消息重投
  consumers: 消费者数量
  connections: 连接数
  pool connections in use: 连接池占用
  work in flight: 在途请求
  busy workers: 忙碌的工作线程
  locks held or awaited: 持有或等待的锁
  CPU use: CPU 用量
  CPU throttling: CPU 节流
  memory use: 内存用量
  free memory: 可用内存
  open files: 打开的文件数
  entries in a kernel table: 内核表项数
  garbage collection: 垃圾回收
  disk use: 磁盘用量
  free disk: 磁盘剩余空间
  disk I/O: 磁盘 I/O
  load on its host: 宿主机负载
  network throughput: 网络吞吐
  connection limit: 连接数上限
  pool size: 连接池大小
  number of workers: 工作线程数
  CPU limit: CPU 上限
  memory limit: 内存上限
  limit of open files: 文件句柄上限
  size of a kernel table: 内核表容量
  disk size: 磁盘容量
  ready replicas: 就绪副本数
  unhealthy parts: 不健康的成员
  healthy parts: 健康的成员
  certificate validity: 证书有效期
  a wrong state: 状态异常
  unavailability: 不可用
  reconfiguration: 配置重载
  link state: 链路状态
  link going down: 链路断开
  link coming up: 链路接通
  administrative state: 端口管理状态
  port shutdown: 端口关闭
  traffic on a port: 端口流量
  link speed: 链路速率
  link utilisation: 链路利用率
  dropped packets: 报文丢弃
  queue drops: 队列丢包
  corrupt frames: 错帧
  received light: 收光功率
  optical alarms: 光模块告警
  MTU: MTU
  packets too big to forward: 因过大而无法转发的报文
  VLAN: VLAN
  VLAN mismatches: VLAN 不匹配报错
  packets denied by a filter: 被过滤规则拒绝的报文
  packets without a route: 无路由的报文
  routes: 路由条数
  route changes: 路由变动
  BGP session state: BGP 会话状态
  BGP session loss: BGP 会话断开
  OSPF adjacency state: OSPF 邻接状态
  adjacency loss: 邻接丢失
  adjacency failing to form: 邻接建立失败
  links or sessions down: 中断的链路或会话
  activity: 活动量
  minor errors: 轻微错误
  pending work: 待处理任务
  use of a resource: 资源占用
  capacity: 容量
  a reported state: 上报的状态
  a series that vanished: 消失的序列
  an unrecognised signal: 未识别的信号
  bookkeeping: 内部计数

  # Of wording.yaml and series.yaml
  failed logins: 登录失败
  data of an unexpected shape: 数据格式不符
  slow statements: 慢语句
  a prefix limit exceeded: 前缀数超过上限
  a BGP session shut down: BGP 会话被关闭
  a BGP session refused: BGP 会话被拒
  a neighbour that fell silent: 邻居无响应
  a routing daemon that died: 路由进程异常退出
  a session coming up: 会话建立
  routine protocol messages: 常规协议消息
  packets whose TTL ran out: TTL 耗尽的报文
  packets on a port: 端口报文数
  pods that cannot start: Pod 无法启动
  failed health checks: 健康检查失败
