# How people word claims, in English and Chinese. Expressions are searched in lower case, in the order of this file,
# and each takes its words out of the sentence: "no free connections" is then a fault and not a denial.
#   mechanism   whose checks test it; by default the one with the topic's name, if there is one
#   also        other mechanisms that the same words describe
#   roles       findings that make the statement true, even where the whole mechanism does not hold
#   unless      checks that refute this wording of the mechanism; show: further checks that a reader would ask for
#   plain       it says how something behaves; beside a kind of fault, it is taken to be that fault's effect
#   either_end  the fault is on a link, so naming its far end is as good
#   aimed       "on X" may name what it hits; callers: "the database's" may mean that of those who call it
#   of_client   it is the first named entity's, though the words beside it may name a server
version: 1
topics:
  - name: routing_daemon_dead
    says: '\b(bgpd|ospfd|zebra|frr|rpd|(routing|bgp|ospf) (daemon|process))\b( (is |has |was )?(dead|died|down|crashed|killed|not running))?|路由进程(挂了|崩溃|退出)?'
  - name: image_pull_failure
    says: |-
      (can.?t|cannot|couldn.?t|could not|unable to|fail\w* to) pull( \w+){0,2}|image ?pull\w*( secrets?)?|errimage\w+|pull secrets?
      |(wrong|bad|missing|incorrect|invalid) (image|tag)\b|\b(image|tag) (is missing|is wrong|(does not|doesn.?t) exist|(is |was )?not found)
      |镜像(拉取失败|拉不下来|不存在|错误)|(无法|不能)?拉取?(不到|不了)?镜像
  - name: missing_reference
    says: |-
      (missing|lacks?|lacking|without|deleted|no such|has no|can.?t find|cannot find) (\S+ ){0,2}(secrets?|config ?maps?|service ?accounts?)\b
      |(secrets?|config ?maps?|service ?accounts?)\b(?=.{0,40}\b(missing|deleted|gone|absent))|createcontainerconfigerror|missing reference
      |(secrets?|config ?maps?|service ?accounts?) (\S+ ){0,3}((does not|doesn.?t) exist|not found)
      |(缺少|缺失|找不到|没有) ?(secret|configmap|密钥)|(secret|configmap) ?(不存在|缺失|被删)
  - name: quota_exceeded
    says: 'resource ?quotas?|limit ?ranges?|(namespace.{0,20}|(cpu|memory|pods?|storage) )quotas?|(exceeded|exceeds) (its |the )?quota|资源配额(不足|不够)?'
  - name: volume_unbound
    says: |-
      (unbound|pending|unavailable) (\w+ )?(volume|claim|pvc)s?|(\bpvcs?|persistent ?volume ?(claim)?s?|volume claims?|storage ?class)\b(?!.{0,40}\b(full|fill))( (is |are )?(not bound|pending|unbound|missing))?
      |(volume|claim) (is |was )?(not bound|unbound|not attached)|(can.?t|cannot|fail\w* to) (mount|attach|bind)|multi-attach|存储卷(未|没有?|无法)(绑定|挂载)
  - name: unschedulable
    says: |-
      unschedulable|(can.?t|cannot|could not|is not|isn.?t|not) (be |being |get )?scheduled|failed ?scheduling|\btaint(s|ed)?\b|cordon\w*|node ?selectors?|(anti.?)?affinity
      |insufficient (cpu|memory)|pods? (is|are) (stuck )?pending|(无法|不能)调度|调度(失败|不上)|污点|亲和性
  - name: probe_failure
    says: '((wrong|bad|failing|broken) )?(liveness|readiness|startup) (probe|check)s?( (has|uses) (the|a) wrong \w+)?|failing probe|(存活|就绪|启动)探针'
  - name: scaled_to_zero
    says: 'scaled?[ -](\w+ ){0,2}to (zero|0)\b|(no|zero|\b0) replicas|replicas (is|are|set to|=) (zero|0)\b|缩容[到至为] ?[0零]|副本数?[为是] ?[0零]'
  - name: service_mismatch
    says: '(wrong |bad )?(selector|target ?port)s?( (matches no \w+|(does not|doesn.?t) match))?|no endpoints|service mismatch|选择器(不匹配)?'
  - name: network_policy
    says: 'network ?polic(y|ies)|netpol|网络策略'
  - name: node_failure
    says: 'node (failure|failed|(is |was |went )?(not ?ready|down|dead))|(is|was|went) notready|(memory|disk|pid) ?pressure|kubelet|节点(故障|宕机|异常|不可用)'
  - name: stuck_rollout
    says: '(stuck|stalled) roll.?out|roll.?out (is |was |got )?(stuck|stalled)|progress ?deadline\w*|(发布|滚动更新)卡住'
  - name: autoscaler_at_maximum
    says: '\bhpa\b|autoscaler( limit)?|max ?replicas|扩容(到了?)?上限'
  - name: connection_leak
    title: connection leak
    mechanism: pool_exhaustion
    also: [connection_leak]
    says: '(connection|conn|pool) leak\w*|leak\w* (\w+ ){0,2}connections|connections (are |were )?(being )?leak\w*|连接池?(泄漏|泄露|未释放|没有?释放)'
    callers: true
    unless: [{check: shifted, role: [connection_limit, pool_limit]}, {check: changed, role: [connection_limit]}]
  - name: pool_exhaustion
    says: |-
      (not enough|no (more |free |available |spare )+|too (many|few)|(ran |run |running |runs )?out of|lack of|insufficient|exhaust\w+|max(imum|ed out)?) ?(\w+ ){0,2}(connections?|conns|clients)\b( slots)?
      |(can.?t|cannot|couldn.?t|could not|unable to|fail\w* to) (get|acquire|obtain|open) (\w+ ){0,3}connections?
      |no (\w+ ){0,2}connections (are )?(left|available)|pool (is|was) not (big|large) enough|pool has no \w+( connections?)?
      |max_?(client_|user_)?conn\w*|maxclients|hikari\w*|(?<!thread )(?<!worker )(?<!node )\b(\w*_)?pool(s|ing|_\w+)?\b
      |\b(connections?|conns)( count| slots)? (\w+ ){0,3}(limits?|cap|ceiling|exhaust\w*|starv\w*|saturat\w*|max\w*|full|used up|in use|taken|ran out)\b
      |(refus|reject)\w+ (new )?connections|(没有|无|拿不到|获取不到|取不到|无法获取)(可用|空闲)?的?(数据库)?连接
      |最大连接数?|(连接池|连接数?|链接池|链接数)已?经?(不够|不足)|连接池|链接池|(连接|链接)数?已?经?被?都?(打满|占满|用满|满|耗尽|用完|用光|爆|超限|过多|太多|达?到了?上限|上限)
    callers: true
    also: [connection_leak]
    show: [{check: logged, role: [refusals]}]
  - name: file_limit
    says: '(too many |(ran |run |running |runs )?out of |no (more |free )?)?(open.files?|file.(descriptor|handle)s?|\bfds?\b)( limit)?|ulimit|nofile|emfile|(文件描述符|(文件)?句柄)(不足|不够)?'
  - name: cache_full
    says: 'max.?memory|(?<=cache )(is|was|got|filled) (full|up)|(?<=缓存)(满|写满)'
  - name: rate_limit
    says: 'rate.?limit\w*|limit_req|(?<!disk )\bquotas?\b|too many requests(?= error)|\b429s?\b|throttl\w+ (us|requests|users|clients)|限流|配额'
    roles: [rate_limited]
  - name: wrong_credentials
    says: "passwords?\\b(?! ?[=:])|credentials?|\\bcreds\\b|api.?keys?|auth(entication)? (fail|error)\\w*|(can.?t|cannot|fail\\w* to|unable to) (log ?in|authenticate)|密码(错误|不对)?|凭[据证]|认证失败"
    roles: [bad_login]
    of_client: true
    callers: true
  - name: wrong_address
    says: '(wrong|bad|incorrect|stale|old) (\w+ )?(port|address|url|host ?name|host|endpoint|ip)\b|\b(port|address|url|endpoint) (is|was) (wrong|incorrect)|(端口|地址)(配|写|填)?(错误?|不对)'
    of_client: true
  - name: slow_query
    says: '(slow|expensive|heavy|bad) (\w+ )?(quer(y|ies)|sql|statements?)|\bquer(y|ies) (is|are|was|were|got) slow|\bindex(es)?\b|(seq\w*|(full )?table) scans?|慢查询|慢sql|(缺少|没有?)?索引|全表扫描'
    roles: [slow_statement]
  - name: sick_replica
    says: '(sick|bad|faulty|unhealthy|broken)(?= (\S+ )?(replica|instance|pod))'
    also: [process_hung, process_killed]
  - name: signalling_storm
    says: 'signall?ing|(registration|attach|re-?attach|paging) (storm|flood|surge)|(mass|storm of) re-?(registration|attach)\w*|信令|注册风暴'
    roles: [signalling]
  - name: rebalance_storm
    says: 're-?balanc\w*|max[._ ]poll\S*|重平衡|再均衡|再平衡|重均衡'
    roles: [rebalances]
    aimed: true
    callers: true
  - name: poison_message
    says: |-
      poison\w*|(bad|malformed|corrupt\w*|unparse?able|unreadable|invalid|broken) (message|record|payload|event)s?
      |(can.?t|cannot|fail\w* to) (parse|decode|deseriali[sz]e)|deseriali[sz]\w*|毒丸|毒消息|[坏脏]消息|异常消息|反序列化|消息(格式错误|解析失败|无法解析)
    roles: [bad_message]
    aimed: true
    callers: true
  - name: retry_storm
    says: |-
      (no|without( any| a)?|zero|missing) back.?off|\bre-?tr(y|ies|ying|ied)\w*( too (much|often|fast)| non-?stop| without (limit|end))?|re-?queu\w*|redeliver\w*|nack loop
      |(不停地?|不断地?|无限制?)?(重试|重投|重新入队|重复投递)(不停|不断)?|(没有|无)退避
    roles: [retries]
    aimed: true
  - name: cache_stampede
    says: |-
      stampede|\bflush(ed|all|db)\b|thundering herd|dog.?pil\w*|cold cache|cache[ -](miss\w*|flush\w*|avalanche|evict\w*|expir\w*|hit \w+)
      |(?<=cache )(is|was|got|went|has been) (cold|flushed|cleared|empty|emptied|wiped)|hit (rate|ratio)|击穿|雪崩|穿透|(?<=缓存)被?(失效|清空|未命中|过期)|命中率
    roles: [cache_misses, cache_hits]
  - name: lock_contention
    says: '(dead|row |table )?\block(s|ed|ing)?\b|deadlock\w*|(long[- ]running|blocking|stuck) transactions?|死锁|锁(等待|竞争|争用|冲突|表|住)?|[长大]事务'
    roles: [lock_timeouts]
  - name: disk_full
    says: |-
      no (\w+ ){0,2}space( left)?|not enough (disk|space|storage)|out of (disk|space|storage)|enospc|full (disk|volume)|disk space|^\W*(is it |it.?s )?(the )?disk\W*$
      |(disk|volume|file ?system|storage|partition)s?\b(?=.{0,40}\b(full|fill\w*|exhaust\w*|100))|(磁盘|硬盘|存储)(空间)?(不足|不够)|(磁盘|硬盘)(?!\W*(io|i/o|慢))(空间)?|空间不足
  - name: memory_leak
    says: '(not enough|no( more| free)?|out of) memory|memory|\boom\w*|out.?of.?memory\w*|\bheap\b|\bram\b|内存(不足|不够)?'
    also: [out_of_memory, cache_full]
    roles: [memory_errors]
  - name: cpu_saturation
    says: '(not enough |no )?\bcpus?\b( ?(不足|不够))?|\bthrottled\b|noisy neighbou?r|处理器'
    roles: [cpu, throttling]
  - name: crash_loop
    says: "crash\\w*|(keeps?|kept|constantly|repeatedly) (restart\\w*|dying)|restart(ing|s)\\b|(restart|boot) loop|(won.?t|can.?t|cannot|fails? to) start|panic\\w*|崩溃|(不停|不断|反复|一直|频繁)在?地?重启|起不来|启动失败"
    also: [process_killed]
    roles: [restarts, crashes]
  - name: certificate_expiry
    says: '\bcert(ificate)?s?\b( (is|was) (not|no longer) valid)?|\b(tls|ssl|x\.?509)\b|证书(无效)?'
    roles: [certificate, certificate_errors]
  - name: dns_failure
    says: "(\\bdns\\b|name resolution|name lookups?)( (is |are |does )?(not|isn.?t|doesn.?t) (resolv|work|answer|respond)\\w*)?|nxdomain|servfail|(can.?t|cannot|unable to|fail\\w* to) resolve|域名(无法|不能)?(解析)?(不了)?"
    roles: [dns_errors]
  - name: router_dark
    says: 'dark router|(is|went|gone) dark|lost (its )?power|power (loss|cut|failure)|设备(掉电|断电|失联)'
  - name: prefix_limit
    says: '(\b[ei]?bgp )?(max(imum)?[- ]prefix(es)?|prefix[- ]limit|(route|prefix) leak|leak(s|ed|ing) (\w+ )?(routes|prefixes))|路由泄[露漏]|前缀(超限|上限)'
  - name: prefix_filter
    says: '(\b[ei]?bgp )?(prefix[- ](list|filter)s?|route[- ](map|policy|filter)s?)|前缀(列表|过滤)|路由策略'
    also: [prefix_withdrawn]
  - name: route_hijack
    says: '(\b([ei]?bgp|route|prefix) )?hijack\w*|路由劫持'
  - name: routing_loop
    says: '(routing|forwarding) loops?|ttl (expir\w+|exceeded)|路由环路'
  - name: ospf_adjacency_stuck
    says: '\bospf\w*|exstart|adjacenc\w+'
    either_end: true
  - name: bgp_session_down
    says: '\b[ei]?bgp\w*( (session|peer\w*|neighbou?r)s?)?( (is |are |keeps? )?(flap\w*|not established))?|peering'
    either_end: true
  - name: mtu_mismatch
    says: |-
      \bp?mtud?s?\b( black.?hol\w*| ?黑洞| ?不(一致|匹配)| (do|does)(n.?t| not) match)?|jumbo|fragment\w*|\bmss\b|(large|big|oversized?) (packets|frames)( (don.?t|do not|can.?t) \w+)?
      |(packets?|frames?) (are |is )?too (big|large)|大包(不通|过不去)?|分片|巨帧|最大传输单元
  - name: vlan_mismatch
    says: '\bvlans?\b( ?不(一致|匹配)| (do|does)(n.?t| not) match| (is )?not allowed)?|dot1q|802\.1q|\bpvid\b'
    either_end: true
  - name: optical_degradation
    says: 'optic\w*|\bfib(re|er)s?\b|transceivers?|\bq?sfp\w*|(rx|receive\w*|light) (power|level)s?|low light|\b(crc|fcs)\b|光(模块|衰|功率|纤|路|口)|收光|误码'
    either_end: true
  - name: acl_block
    says: '\bacls?\b|access[- ](control )?(list|group)s?|firewall\w*|\b(ip|nf)tables\b|(packet |traffic )?filter\w*|security (group|polic\w+)|(deny|drop) rule|防火墙|访问控制|安全策略|过滤'
  - name: route_blackhole
    says: 'black.?hol\w*|null ?(0|rout\w*)|(discard|missing|bad|wrong|static|no) routes?|\brouting\b|黑洞|路由(?!器)(丢失|缺失|错误|不可达)?'
    also: [wrong_route]
  - name: port_shutdown
    says: |-
      admin\w*[- ]down|(port|interface|link)\b.{0,25}\b(shut( ?down)?|disabled)|(shut ?(down)?|disabled) (the |a |an )?(port|interface|link)
      |(端口|接口).{0,6}(关闭|禁用|关了|关掉|shutdown)|(关闭|禁用)了?(端口|接口)
  - name: link_flap
    says: 'flap\w*|bounc\w+|up and down|(unstable|flaky) (link|port|interface)|(link|port|interface) (is |was )?(unstable|flaky)|(链路|端口|接口|线路).{0,4}(抖动|不稳定?)|闪断|震荡|振荡|翻动|up/down'
    either_end: true
  - name: congestion
    says: |-
      congest\w*|(not enough )?bandwidth( ?不足| ?不够)?|oversubscri\w+|micro.?bursts?|line rate|(link|uplink|port|interface) (is |was )?(saturated|full|overloaded)
      |(link|network) saturation|saturated (link|uplink)|拥塞|拥堵|带宽(不足|不够)?|链路.{0,2}(打满|跑满)
    either_end: true
  - name: traffic_surge
    says: |-
      (traffic|load|requests?|messages?|orders?|volume|demand|qps|rps|publish\w*)( rate| volume)? (has |have |is |was )?(suddenly )?(surg|spik|burst|jump|peak|increas|flood|doubl|tripl|went up|shot up|rose|too high)\w*
      |(surge|spike|burst|flood|jump|increase|rise)s? (in|of) (\w+ )?(traffic|load|requests?|messages?|orders?|volume|demand|events|work|publish\w*)
      |too (much|many) (traffic|load|requests|messages|orders|events|work)|(high|heavy|peak|more|extra|increased) (traffic|demand)|^\W*(is it |it.?s )?(just |the |a )*(traffic|load|surge)\W*$
      |(publish|send|produc)\w* too (much|many|fast)|backfill\w*|flash sale|load test|ddos|bulk (import|load|job)|\bflood\w*
      |(流量|请求量?|消息量?|订单量?|业务量|qps) ?(突然)?(突增|激增|暴增|暴涨|猛增|飙升|上涨|增加|高峰|洪峰|太大|过大|太多|过多|太高|过高)|突发流量|大流量|大促|压测
    roles: [published, traffic, enqueued]
    direction: up
    aimed: true
  - name: deploy
    title: a deploy
    also: [bad_deploy]
    says: '(re)?deploy\w*|releas(e|es|ed)\b|roll.?out|rolled out|new (version|build|code|image)|upgrad\w+|canary|regression|发布|上线|发版|部署|新版本|升级|灰度'
  - name: change
    title: a change
    says: '\bchang(e|es|ed)\b|(mis|re)?config\w*|\bcommit\b|feature flag|\bsettings?\b|migration|rotation|clean.?up|变更|配置|改动|修改'
  - name: link_down
    title: a link down
    says: '(link|port|interface|uplink)s? (is |was |are |went )?down|cable|(链路|端口|接口|线路) ?(中断|断了|断开|down)'
    roles: [link_down, link_state, admin_state, admin_down]
    either_end: true
    plain: true
  - name: process_hung
    says: "\\b(hung|hangs?|hanging|frozen?|unresponsive|wedged)\\b|卡死|假死|僵死"
    roles: [up, replicas]
    unless: [{check: logged, phrase: refused}]
    plain: true
  - name: function_stopped
    title: a stopped process
    says: "(?<!slow )(?<!slowed )(?<!slowing )\\b(down|dead|died|offline|stopped|killed|outage|shut ?down)\\b|(not|isn.?t) (running|responding|up\\b)|挂了|挂掉|宕机|宕了|停了|停止|停掉|下线|没有?响应|无响应"
    also: [process_killed]
    roles: [up, replicas, stopped]
    plain: true
  - name: backlog
    title: a backlog
    says: "backlog\\w*|back(ed|ing) up|pil(ed|ing) up|\\blag\\w*|\\bbehind\\b|\\blate\\b|queue (depth|length)|(can.?t|cannot|not|isn.?t) keep\\w* up|积压|堆积|滞后|消费不过来|跟不上"
    roles: [backlog, lag]
    plain: true
  - name: slow_dependency
    title: slowness
    says: 'slow\w*( down)?|sluggish|latenc\w+|response times?|\bp9\d+\b|tak(es|ing) (too long|forever)|degrad\w+|delay\w*|慢|延迟|时延|耗时|卡顿?'
    also: [slow_query, third_party_slow]
    roles: [latency, transit, job_duration, lag]
    plain: true
  - name: timeouts
    title: timeouts
    says: 'tim(e|es|ed|ing)[- ]?outs?|超时'
    also: [third_party_slow]
    roles: [timeouts, probe]
    plain: true
  - name: packet_loss
    title: packet loss
    says: 'packet (loss|drops?)|(drop|los)\w* (\w+ )?(packets|traffic|frames)|discards|丢包'
    also: [silent_loss]
    roles: [drops, congestion, denied, no_route, too_big, link_errors, probe]
    plain: true
  - name: overload
    title: overload
    says: 'overload\w*|overwhelmed|swamped|saturated|(under|high|heavy) (heavy |high )?load|too busy|过载|负载(过|太|很)?高|压力(过|太|很)?大|扛不住'
    roles: [overload, cpu, throttling, connections, in_flight, refusals]
    plain: true
  - name: full
    title: a limit that is reached
    says: '(?<=[\ue000-\uf8ff]) ?((is|was|got) full|filled up|满了)'  # said of an entity, whose name is one such character
    also: [cache_full, disk_full, memory_leak, pool_exhaustion, connection_leak]
    roles: [memory_errors, disk_errors, refusals]
    plain: true
  - name: errors
    title: errors
    says: '\berror\w*|\bfail(s|ed|ing|ures?)\b|(throw|rais)(s|es|ing)\b|exceptions?|\w+(error|exception)\b|\b5(xx|\d\d)s?\b|unavailable|报错|错误|失败|不可用'
    also: [third_party_failing]
    roles: [errors, availability, exceptions, call_errors, refusals, server_errors]
    plain: true
  - name: network
    title: the network
    says: 'network\w*|connectivity|backbone|backhaul|transport|网络|承载网|传输'
    roles: [drops, congestion, link_errors, link_down, link_state, retransmits, no_route, denied, too_big]
    plain: true

# A kind is found by its names, or by how its metrics' names begin. Its products are kinds of their own.
kinds:
  - name: database
    says: 'databases?|\bdbs?\b|\brds\b|数据库|主库'
    names: 'db|database|sql|rds|aurora|maria\w*|oracle|mongo\w*|pgbouncer'
    products: {postgres: 'postgres\w*|pg|pgsql', mysql: 'mysql\w*'}
  - name: cache
    says: '\bcaches?\b|缓存'
    names: 'cache\w*|valkey'
    products: {redis: redis, memcached: 'memcached?'}
  - name: queue
    says: '(message )?(queue|broker)s?(?! (consum|worker))|\bmq\b|消息队列(?!的?消费)|队列(?!的?消费)|消息中间件'
    names: 'queue|broker|mq|sqs|nats|pulsar|\w+mq'
    products: {kafka: kafka, rabbitmq: 'rabbit(mq)?'}
  - {name: consumer, says: '((message )?queue |kafka |rabbitmq )?(consumer|worker|subscriber)s?( group)?|(消息)?(队列的?)?消费(者|端|方|服务)', names: 'consumers?|workers?'}
  - {name: producer, says: '(producer|publisher)s?|生产(者|端|方)', names: 'producers?|publishers?'}
  - {name: dependency, says: '((downstream|upstream|external|third.party|partner) )+(dependency|service|api)|dependenc(y|ies)|downstream|partner|third.party|vendor|(下游|第三方|外部)(依赖|服务|接口)?|依赖(服务|方)?|合作方', names: 'partner|vendor|external'}
  - {name: gateway, says: 'gateways?|load.?balancers?|\bprox(y|ies)\b|ingress|\blb\b|网关|负载均衡', names: 'gateway|gw|[aen]?lb|proxy|ingress|envoy|nginx|haproxy'}
  - {name: resolver, says: 'resolvers?|name ?servers?', names: '\w*dns|resolver|unbound'}
  - {name: job, says: '((sync|batch|cron|export) )?\bjobs?\b|(同步|定时)?任务', names: 'job|cron\w*|sync|export|batch'}
  - {name: router, says: 'routers?|\bswitch(es)?\b|路由器|交换机', names: 'router|switch'}
