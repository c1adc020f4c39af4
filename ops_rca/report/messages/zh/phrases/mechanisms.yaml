# The title, the remedy and its check of each file in ops_rca/knowledge/mechanisms.
version: 1
phrases:
  filter blocking traffic: 过滤规则阻断流量
  "Remove or narrow the new filter rule on {entity}": "删除 {entity} 上新加的过滤规则，或缩小其范围"
  its deny counter stops and probes pass: 拒绝计数不再增长，拨测恢复正常
  autoscaler limit: 自动扩容已达上限
  "Raise the maximum of the autoscaler of {entity}": "调高 {entity} 的自动扩容上限"
  its pods are ready and its callers recover: Pod 就绪，调用方恢复正常
  bad change: 变更引入故障
  "Roll back the last change of {entity}": "回滚 {entity} 最近一次变更"
  its errors return to the baseline: 错误回落到基线水平
  BGP session down: BGP 会话中断
  "Restore the BGP session of {entity}; compare its neighbour settings with the peer's": "恢复 {entity} 的 BGP 会话，并与对端核对邻居配置"
  the session is Established and its routes are back: 会话进入 Established 状态，路由恢复
  cache at its memory limit: 缓存内存写满
  "Raise the memory limit of {entity} or let it evict, and find the keys that filled it": "调高 {entity} 的内存上限或开启淘汰，并找出占满内存的键"
  writes succeed: 写入成功
  cache stampede: 缓存击穿
  "Warm {entity} and let one request at a time refill each key": "预热 {entity}，并让每个键同一时刻只由一个请求回源"
  the hit rate recovers and the load behind it falls: 命中率回升，后端负载下降
  expired certificate: 证书过期
  "Renew the certificate of {entity} and reload it": "更新 {entity} 的证书并重新加载"
  handshakes succeed: 握手成功
  congestion: 链路拥塞
  "Move or police the extra traffic on {entity} {port}": "把 {entity} {port} 上多出的流量切走或限速"
  the port leaves line rate and discards stop: 端口不再跑满，丢包停止
  connection leak: 连接泄漏
  "Restart what holds the idle connections of {entity} to free them, then find the code that does not give them back": "重启占着 {entity} 空闲连接的进程以释放连接，再找出没有归还连接的代码"
  the number of connections stays level: 连接数保持平稳
  CPU saturation: CPU 打满
  "Find what uses the CPU of {entity}; give it more CPU or replicas meanwhile": "查明是什么占用了 {entity} 的 CPU；同时先加 CPU 或扩副本"
  CPU use leaves the limit and latency recovers: CPU 用量离开上限，延迟恢复
  crash loop: 反复崩溃重启
  "Fix what stops {entity} from starting; its last log lines before each exit say what": "解决 {entity} 起不来的问题，原因见每次退出前的最后几行日志"
  its restart count stops rising: 重启次数不再增加
  full disk: 磁盘写满
  "Free or add disk space on {entity}, and stop what is filling it": "清理或扩容 {entity} 的磁盘，并停掉写满它的源头"
  writes succeed and free space stays level: 写入成功，剩余空间保持平稳
  DNS failure: DNS 解析故障
  "Restore name resolution at {entity}": "恢复 {entity} 的域名解析"
  lookups succeed: 解析成功
  file-descriptor limit: 文件句柄耗尽
  "Raise the limit of open files of {place}; if their number keeps climbing, find what it fails to close": "调高 {place} 的文件句柄上限；如果句柄数持续上涨，找出没有关闭的是什么"
  it accepts connections, and its open files level off below the limit: 能正常接受连接，句柄数稳定在上限以下
  stopped process: 进程被停止
  "Start {place}, after checking why it was stopped": "先查明 {place} 为什么被停止，再启动它"
  it answers its scrape and its callers recover: 指标抓取恢复，调用方恢复正常
  failed image pull: 镜像拉取失败
  "Give {entity} an image that its nodes can pull": "给 {entity} 换一个节点能拉取的镜像"
  failed Job: Job 失败
  "Fix what the log of {entity} says, and run it again": "根据 {entity} 的日志修复问题后重新运行"
  link down: 链路中断
  "Check the cable and optics of {entity} {port}": "检查 {entity} {port} 的线缆和光模块"
  the link is up and probes pass: 链路恢复，拨测正常
  flapping link: 链路震荡
  "Move traffic off {entity} {port}, then check its cable, optics and far end": "把流量从 {entity} {port} 切走，再检查线缆、光模块和对端"
  the link stays up and probes pass: 链路保持稳定，拨测正常
  lock contention: 锁争用
  "Find the session that holds the lock on {entity} and end it": "找到 {entity} 上持锁的会话并终止它"
  lock waits stop: 锁等待消失
  memory exhaustion: 内存耗尽
  "See what fills the memory of {entity}, then free some or raise its limit; a restart loses what it holds only there": "查明是什么占满了 {entity} 的内存，再释放内存或调高上限；注意重启会丢失只存在内存里的数据"
  its memory stays level: 内存用量保持平稳
  missing reference: 引用的对象不存在
  "Create what {entity} refers to, or correct the name": "创建 {entity} 引用的对象，或修正名称"
  MTU mismatch: MTU 不一致
  "Set the MTU of {entity} {port} to that of the rest of the path": "把 {entity} {port} 的 MTU 改为与路径上其他设备一致"
  large probes pass, with don't-fragment set: 设置了不分片（DF）的大包拨测能通过
  blocking NetworkPolicy: NetworkPolicy 拦截
  "Allow the traffic that {entity} needs": "放行 {entity} 所需的流量"
  node failure: 节点故障
  "Move the pods off {entity}, and mend it": "把 Pod 从 {entity} 迁走，再修复节点"
  optical degradation: 光衰过大
  "Move traffic off {entity} {port}, then clean or replace the fibre and optics at both ends": "把流量从 {entity} {port} 切走，再清洁或更换两端的光纤和光模块"
  received light recovers and errors stop: 收光功率恢复，不再有错包
  OSPF adjacency stuck: OSPF 邻接卡住
  "Compare MTU, timers, area, keys and filters at both ends of {entity} {port}": "对比 {entity} {port} 两端的 MTU、定时器、区域、密钥和过滤规则"
  the neighbour reaches Full: 邻居进入 Full 状态
  out of memory: 内存不足（OOM）
  "Give {place} more memory, or take back what made it need more": "给 {place} 加内存，或撤回导致内存增长的改动"
  it stays up, and its memory levels off below the limit: 不再重启，内存用量稳定在上限以下
  poison message: 毒消息阻塞消费
  "Move the message that {entity} cannot read to a dead-letter queue": "把 {entity} 无法解析的那条消息移入死信队列"
  it processes messages again and the backlog drains: 恢复消费，积压逐步清空
  pool exhaustion: 连接池耗尽
  "Give {entity} enough connections again, or close the ones that are held idle": "给 {entity} 恢复足够的连接数，或关闭被空占的连接"
  refusals and waits stop and connections settle below the limit: 不再有连接被拒或等待，连接数稳定在上限以下
  port shut down: 端口被关闭
  "Enable {entity} {port}": "启用 {entity} {port}"
  the link is up and carries traffic: 链路恢复并有流量
  prefix filter: 前缀被过滤
  "Let the prefix through the policy of {entity}": "在 {entity} 的路由策略中放行该前缀"
  the route is back and probes pass: 路由恢复，拨测正常
  prefix limit exceeded: 前缀数超限
  "Bring the prefixes between {entity} and its neighbour under the limit, and reset the session": "把 {entity} 与邻居之间的前缀数降到上限以下，再重置会话"
  the session is Established: 会话进入 Established 状态
  prefix not announced: 前缀未通告
  "Announce the prefix on {entity} again": "在 {entity} 上重新通告该前缀"
  failing probe: 探针失败
  "Correct the probe of {entity}": "修正 {entity} 的探针"
  hung process: 进程卡死
  "Take a stack dump of {place}, then restart it": "先抓取 {place} 的堆栈，再重启"
  it answers its scrape and the timeouts stop: 指标抓取恢复，不再超时
  dead process: 进程意外退出
  "Start {place}; then find what ended it, in its last log lines and the kernel's": "启动 {place}，再从它最后的日志和内核日志中查明退出原因"
  exceeded quota: 资源配额不足
  "Raise the quota of {entity}, or make its workloads fit it": "调高 {entity} 的配额，或把工作负载缩减到配额之内"
  rate limit or quota: 触发限流或配额
  "Compare the limit that the error names with the usual rate at {entity}; raise it, or slow the caller that uses it up": "对比报错中的限额与 {entity} 平时的速率；调高限额，或让用光限额的调用方降速"
  no request is turned away: 不再有请求被拒
  rebalance storm: 重平衡风暴
  "Let each poll of {entity} finish in time, with smaller batches or a longer poll interval": "减小批量或加大拉取间隔，让 {entity} 每次拉取都能按时处理完"
  rebalances stop and the lag falls: 重平衡停止，消费延迟下降
  retry storm: 重试风暴
  "Cap the retries of {entity} and give them a back-off": "限制 {entity} 的重试次数，并加上退避"
  its retries and the load on what it calls fall back to their baselines: 重试量和下游负载回落到基线水平
  route black hole: 路由黑洞
  "Remove the discard route on {entity}, or restore the route that it lost": "删除 {entity} 上的黑洞路由，或恢复它丢失的路由"
  its discards stop and traffic leaves it again: 不再丢包，流量恢复转发
  route hijack: 路由劫持
  "Have {entity} withdraw the prefix": "让 {entity} 撤销该前缀"
  the route leads to its owner and probes pass: 路由重新指向前缀的所有者，拨测正常
  dark router: 路由器失联
  "Check the power and the console of {entity}": "检查 {entity} 的电源和控制台"
  it reports again and its neighbours are back: 恢复上报，邻居关系恢复
  dead routing daemon: 路由进程退出
  "Start routing on {entity} again": "重新启动 {entity} 上的路由进程"
  its neighbours and routes are back: 邻居和路由恢复
  routing loop: 路由环路
  "Remove the route on {entity} that sends the traffic back": "删除 {entity} 上把流量送回去的那条路由"
  traceroute reaches the destination: traceroute 能到达目的地
  scale-down to zero: 被缩容到零
  "Scale {entity} up again": "给 {entity} 重新扩容"
  Service mismatch: Service 配置不匹配
  "Make the Service {entity} fit its pods": "修改 Service {entity}，使其与 Pod 匹配"
  sick replica: 个别副本异常
  "Take {place} out of rotation, and compare it with a healthy replica": "摘除 {place} 的流量，并与正常副本对比"
  the other replicas carry its load, and errors and latency return to the baseline: 其他副本接住流量，错误和延迟回落到基线水平
  signalling storm: 信令风暴
  "Turn on overload control at {entity} and let devices back in by stages": "在 {entity} 上开启过载控制，分批放终端重新接入"
  requests fall to the baseline and the success rate recovers: 请求量回落到基线水平，成功率恢复
  silent packet loss: 静默丢包
  "Move traffic off {entity} {port}, and have the circuit tested": "把流量从 {entity} {port} 切走，并安排检测线路"
  the two ends count the same packets: 两端的报文计数一致
  slowdown: 响应变慢
  "Restore the response time of {entity}, and shed or time-box calls to it meanwhile": "恢复 {entity} 的响应速度；同时对它的调用先降级或设置超时"
  its latency returns to the baseline and its callers recover: 延迟回落到基线水平，调用方恢复正常
  slow query: 慢查询
  "Explain the slow statement on {entity}; if it scans a table that it used not to, restore the index": "查看 {entity} 上慢语句的执行计划；如果出现了以前没有的全表扫描，恢复索引"
  the statement takes its usual time: 语句耗时恢复正常
  stuck rollout: 滚动更新卡住
  "Take {entity} back to the revision before": "把 {entity} 回滚到上一个版本"
  failing third party: 第三方服务故障
  "Tell the owners of {entity}; meanwhile use a fallback or queue the calls to it": "通知 {entity} 的负责方；同时改走备用方案，或让调用先排队"
  calls to it succeed: 对它的调用成功
  slow third party: 第三方服务变慢
  "Tell the owners of {entity}; meanwhile fail fast or queue the calls to it, so that the rest keeps working": "通知 {entity} 的负责方；同时让对它的调用快速失败或排队，以免拖垮其他功能"
  calls to it take their usual time: 对它的调用耗时恢复正常
  traffic surge: 流量突增
  "Pause or rate-limit the extra work from {entity}": "暂停来自 {entity} 的额外流量，或对其限流"
  its rate returns to the baseline and the backlog drains: 速率回落到基线水平，积压逐步清空
  unschedulable pod: Pod 无法调度
  "Change what {entity} asks of a node, or add a node that fits": "调整 {entity} 对节点的要求，或增加符合要求的节点"
  VLAN mismatch: VLAN 不一致
  "Make the VLANs of {entity} {port} match its far end": "把 {entity} {port} 的 VLAN 改为与对端一致"
  discards stop at both ends: 两端都不再丢包
  unavailable volume: 存储卷不可用
  "Give {entity} a volume that fits its claim": "为 {entity} 提供符合其 PVC 要求的存储卷"
  wrong address or port: 地址或端口配错
  "Point {entity} at the address on which its callee listens": "把 {entity} 指向被调方实际监听的地址"
  its calls connect: 调用能连通
  rejected credentials: 凭据被拒
  "Give {entity} and the other side of that login the same password or key; see which was changed last": "让 {entity} 与对端使用相同的密码或密钥；查一下最近是哪一方改过"
  logins succeed: 登录成功
  wrong static route: 静态路由配错
  "Remove or correct the static route on {entity}": "删除或修正 {entity} 上的静态路由"
