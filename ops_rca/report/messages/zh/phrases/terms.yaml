# Single words that are values in the code, and so in results.
version: 1
phrases:
  # Kinds of source, and of query
  metrics: 指标
  logs: 日志
  changes: 变更
  topology: 拓扑
  traces: 调用链
  trace: 运行记录
  state: 状态
  inventory: 对象清单
  movers: 波动排行
  series: 指标序列
  log sample: 日志抽样
  log count: 日志计数
  neighbours: 依赖关系
  states: 配置和状态
  trace sample: 调用链抽样
  span count: span 计数
  tool: 工具
  model: 模型
  entities: 对象
  edges: 依赖边
  derived topology: 自动推断的拓扑

  # How a series was derived, and its unit
  mean: 均值
  all of: 总计
  caller minus callee: 调用方与被调方之差
  cores: 核

  # How a run, a query or a reading ended
  confirmed: 已确认
  suspected: 疑似
  unknown: 未知
  no_incident: 未发现故障
  no incident: 未发现故障
  running: 进行中
  paused: 等待审批
  failed: 失败
  complete: 完整
  empty: 为空
  partial: 部分缺失
  truncated: 被截断
  blind: 无数据
  allowed: 允许
  narrowed: 缩小范围后允许
  refused: 拒绝
  over_budget: 超出预算

  # Steps of the loop, and their decisions
  judge: 研判
  hypothesize: 假设
  challenge: 质疑
  report: 报告
  lead: 列为线索
  effect: 视为受影响方
  read: 继续读取
  stop: 停止

  # Kinds of change
  deploy: 发布
  config: 配置变更
  rollback: 回滚
  restart: 重启操作
  scale: 扩缩容
  firewall: 防火墙变更
  flag: 开关变更
  migration: 数据迁移
  maintenance: 维护
  event: 事件
  annotation: 标注
  change: 变更
  job: 任务

  # What a setting is about
  cosmetic: 措辞
  verbosity: 日志级别
  mtu: MTU
  vlan: VLAN
  bgp: BGP
  ospf: OSPF
  cpu: CPU
  dns: DNS
  filter: 过滤规则
  shutdown: 端口关闭
  route: 路由
  backoff: 退避
  retry: 重试
  timeout: 超时
  poll: 消息拉取
  rate: 速率
  concurrency: 并发
  disk: 磁盘
  memory: 内存
  cache: 缓存
  certificate: 证书
  credentials: 凭据
  address: 地址
  files: 文件句柄
  query: 查询
  release: 连接释放
  schema: 表结构

  # Where a check looks, and what a claim can name
  origin: 源头
  dependency: 依赖
  dependent: 调用方
  sibling: 共用依赖的服务
  link_peer: 链路对端
  symptom: 症状对象
  database: 数据库
  queue: 消息队列
  consumer: 消费者
  producer: 生产者
  gateway: 网关
  resolver: DNS 服务器
  router: 路由器
  a deploy: 发布
  a change: 变更
  a link down: 链路中断
  a stopped process: 进程停止
  a backlog: 积压
  slowness: 变慢
  packet loss: 丢包
  a limit that is reached: 资源达到上限
  the network: 网络

  # Kubernetes and routers
  claim: PVC
  topology spread: 拓扑分布约束
  pod affinity: Pod 亲和性
  pod anti-affinity: Pod 反亲和性
  node affinity: 节点亲和性
  node selector: 节点选择器
  routing: 路由
  area: 区域号
  area type: 区域类型
  hello: Hello 间隔
  dead: Dead 间隔
  network: 网络类型
  passive: 被动接口设置
  authentication: 认证方式
  mtu ignore: MTU 忽略设置
