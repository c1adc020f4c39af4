# Log lines and changes to roles. Each expression is searched without regard to case.
# A line has every role that matches, and the first of them places it in the causal graph.
#   alone      a line that matches gets this role and no other, whatever its level
#   qualifies  the rule is tried only on lines that already have one of these roles
version: 1
roles:
  # These only qualify a line that has another role first, so that a mechanism can ask for them.
  bad_login: {title: failed logins, up: trouble, prior: 0.6, says: denied, traits: [own], settings: [credentials]}
  bad_shape: {title: data of an unexpected shape, up: trouble, prior: 0.6, traits: [misread]}
  slow_statement: {title: slow statements, up: trouble, prior: 0.7, harm: delay, settings: [query]}
  prefix_limit: {title: a prefix limit exceeded, up: fault, prior: 0.9, rare: true, settings: [bgp]}
  bgp_shut: {title: a BGP session shut down, up: fault, prior: 0.9, rare: true, settings: [bgp]}
  bgp_refused: {title: a BGP session refused, up: fault, prior: 0.9, rare: true, settings: [bgp]}
  hold_expired: {title: a neighbour that fell silent, up: fault, prior: 0.5, rare: true}

  # Routers
  daemon_down: {title: a routing daemon that died, up: fault, prior: 1.0, rare: true, traits: [own, local], settings: [stop]}
  session_up: {title: a session coming up, up: other, prior: 0.1, rare: true}
  routine: {title: routine protocol messages, up: other, prior: 0.05}
  ttl_expired: {title: packets whose TTL ran out, up: trouble, prior: 0.7, harm: loss, settings: [route]}
  packets: {title: packets on a port, up: other, down: quiet, prior: 0.2, traits: [port], family: traffic}

  # Kubernetes Events
  pod_fault: {title: pods that cannot start, up: trouble, prior: 0.9, rare: true, traits: [own, local]}
  probe_failed: {title: failed health checks, up: trouble, prior: 0.6, traits: [own, local]}
logs:
  # The kubelet, the scheduler and the controllers. What they could not reach is nothing that the workload calls.
  - role: pod_fault
    alone: true
    match: "^(Failed(Scheduling|Mount|AttachVolume|MapVolume|Create|CreatePodSandBox|CreatePodContainer|PostStartHook|Binding)\
      |ProvisioningFailed|InspectFailed|ErrImageNeverPull|BackoffLimitExceeded): |^Evicted: (The node|Pod|Container|Usage)\
      |^Failed: (Error: |Failed to pull image)|Back-off pulling image|\\b(ErrImagePull|ImagePullBackOff|CreateContainerConfigError)\\b"
  - {role: probe_failed, alone: true, match: '^Unhealthy: (Liveness|Readiness|Startup) probe (failed|errored)'}

  # Open5GS. A handset that leaves, or whose sequence number is put right, is no fault of the core.
  - {role: routine, alone: true, match: 'Try to discover \[|Authentication failure ?(\[21\]|\(Synch failure)|UE Context Release \[Action|Implicit De-?registered|\] +Deregistration request|Mobile Reachable Timer Expired|Unknown UE by (SUCI|5G-S_TMSI|GUTI|IMSI|S_TMSI)'}
  - {role: unreachable, match: 'No Heartbeat from (UPF|SMF|SGW-?[CU])|\] No heartbeat\b|PFCP de-associated|No Res?ponse\. Give up|Retry (registration with NRF|(to )?association with peer)|Cannot discover \[|No \[n[a-z]+-[a-z]+\]|No UPFs? (are PFCP associated|available)|Cannot receive SBI message'}
  - {role: rejected, match: 'Cannot find (SUCI|SUPI|IMSI|Served TAI|Requested NSSAI)|Authentication failure ?(\[\d|\(MAC)|DNN Not Supported|NG-Setup failure'}
  # A reject is also the answer when a function behind is down, so it is no cause in itself.
  - {role: server_errors, match: '(Registration|Attach|Service|Authentication|PDU session establishment) reject\b'}
  - {role: call_errors, match: 'HTTP response (error|status code) \[5\d\d\]'}
  - {role: exhausted, match: 'All IP addresses in all subnets are occupied|Maximum number of (session|UE)'}
  - {role: crashes, match: 'Assertion .{1,200}failed\. \(\.\.|backtrace\(\) returned \d'}

  # Routers say these on the way up, often as warnings or errors. A failed OPEN follows a collision too: its notification says which.
  - {role: session_up, alone: true, match: 'ADJCHANGE\b.{0,140}\bUp\b(?! to )(?!.*\bdown\b)|\b(open_?confirm|OpenSent) (to|->|event \w+ new state) Established|\b(Loading|Exchange) (to|->) Full\b|\b(Neighbor|Nbr)(Current)?State=Full|\bNbr .{0,80} went FULL|ISIS_ADJUP|(?<!are )PFCP associated|BFD_SESS_UP|BFDD_TRAP_\w+_STATE_UP|STACHG_TOUP|SESSION_STATE_UP|state-change: \[.*\] \w+ -> up|\w+ state -> up :'}
  - role: routine
    alone: true
    match: "Connection Collision Resolution|BGP OPEN receipt failed|End-of-RIB|MAXPFX ?:|PREFIX_THRESH|ROUTETHRESHOLD(EXCEED|CLEAR)\
      |\\b(Down|Attempt|Init|2-?Way) (to|->) (Init|2-?Way|ExStart)\\b|\\bExStart (to|->) Exchange|\\bExchange (to|->) Loading\
      |PreviousState=(Down|Attempt|Init|2Way), NeighborCurrentState=(Init|2Way|ExStart)|NeighborCurrentState=(Exchange|Loading)\
      |changed (state )?from (Idle|Connect|Active|OpenSent) to (Connect|Active|Open(Sent|Confirm))\
      |Packet\\[DD\\].{0,60}(state is|DB Desc|Negotiation done|duplicated)|Initializing \\[DD\\]|nsm_change_state|: Unknown Neighbor \\d\
      |says hello and bids fair|initial connection attempt failed|disconnected 0 \\w+ (routes|nhgs) removed\
      |Client '(vnc|system|table|sharp|unknown)' encountered"

  # Network devices: Cisco IOS, IOS XR and NX-OS, Junos, Huawei VRP, FRR, Linux
  - {role: daemon_down, match: 'Client ''(bgp|ospf6?|isis|rip(ng)?|static|ldp|bfd|pim|eigrp|babel|openfabric)'' encountered an error|client \d+ disconnected\.? [1-9]\d* \w+ (routes|nhgs) removed|\w state -> (down|unresponsive) :|\b(BGP|OSPF6?|ISIS|ZEBRA|BFD|STATIC|LDP)\b.{0,40}(Received signal (4|6|7|8|11) at|Terminating on signal)|\b(bgpd|ospf6?d|isisd|zebra|staticd|bfdd|ldpd)(\[\d+\]: segfault|\W.{0,30}(Terminating on signal|dumped core))|SYSMGR-\d-(ERROR ?: (bgp|ospf|isis|ipv[46]_rib|bfd|mpls_ldp).*(exited|abnormally terminated)|SERVICE_CRASHED: Service "(bgp|ospf|isis|urib|bfd))|DUMPER-\d-\w+ ?:.{0,80}\b(bgp|ospf|isis|ipv[46]_rib)\b|\b(routing|rpd) \(PID \d+\) (terminated by signal|exited with status=[1-9])|RPD_(ABORT|ASSERT|EXIT)\b'}
  - {role: ospf_stuck, match: 'MTU \d+ is larger than|\b(ospf\w*|nbr|neighbou?r)\b.*(exstart|mtu mismatch|mismatch\w* (hello|dead|area|auth)|(hello|dead)\w* ?(interval|timer)? mismatch|(area\w*|mask|subnet) mismatch|auth\w*[ -](type |key )?(mismatch|fail)|too many retransmissions|larger interface mtu)|OSPF.*(ERRRCV|CONFIG_ERROR|IFCFGERR|BADLSA|NOVALIDKEY|DUP_RTRID)|\[Hello:RECV\]: \w+ mismatch|ospf_read invalid Area|ospf_check_md5|(auth-type mismatch|auth failed),.{0,50}Router-ID'}
  - {role: too_big, match: 'frag(mentation)?\.? (needed|required)|packet too (big|large)|exceeds? (the )?(interface )?mtu|mtu (exceeded|mismatch)|message too long|larger than .*mtu|\bgiants?\b|oversize|超过.*MTU|需要分片'}
  - {role: vlan_errors, match: 'vlan.{0,30}(mismatch|inconsistent|not (allowed|permitted|configured|a member))|(unknown|invalid|unexpected) vlan|PVID|VLAN.*不(匹配|一致)'}
  - {role: optical_alarm, match: '(rx|receive|optical|input) ?(optical )?power.{0,40}(low|below|alarm|warning|abnormal)|(low|below).{0,20}(rx|receive|optical) power|SFF8472|OPT(ICAL)?_?(POWER|PWR|INVALID)|hwOptical|光功率|收光'}
  - {role: link_errors, match: '\b(crc|fcs|symbol) ?errors?|CRCERROR|误码|CRC ?错'}
  - {role: denied, match: 'IPACCESSLOG.*denied|\b(nft|iptables|firewall|ufw|acl|access-list)\b.{0,60}\b(drop|dropped|den(y|ied)|reject|block)|ACL_?DENY|ACLE?/\d/ACLLOG|PFE_FW_SYSLOG\w*:.* [DR] |\b(drop|deny|block|reject)\S* IN=|(ACL|访问控制|防火墙).*(拒绝|丢弃|拦截)'}
  - {role: admin_down, match: 'administratively down|ifAdminStatus[ =]down|AdminStatus=(down|2)|admin(istrative)? (state )?(changed to )?down|\bshut ?down\b.{0,20}\b(interface|port)|\b(interface|port) \S+ (is |was )?(shut ?down|disabled)|IF_DOWN_ADMIN|端口.*(关闭|禁用)'}
  - {role: bgp_down, match: 'bgp(?!d state).*(\bdown\b|hold ?time(r)? expired|notification|from established|established (to|->)|BACKWARD|old state established|cease|NBR_RESET|unconfigured neighbor)|%ADJCHANGE: neighbor .{0,120} Down\b|%NOTIFICATION|NOTIFICATION (sent to|received from) \S+ \((Ex|In)ternal AS|bgp_read_packet error|bad OPEN,|MD5 (digest|hash)|TCP_AUTH_FAILED|BGP.*(中断|断开)'}
  - {role: ospf_down, match: '(ospf|isis|adjchg|bfd).*(full (to|->) |nbr_?down|NBR_CHG_DOWN|PreviousState=Full|ADJ_?DOWN|neighbou?r down|to down|went down|session down|SESS(ION_STATE)?_DOWN|STATE_DOWN|TODWN)|ADJCHANGE ?:.{0,8} Adjacency to .{0,120}(\bDown\b|from Up to)|state-change: \[.*\] up -> down|邻居.*(中断|断开|down)'}
  - {role: prefix_limit, match: 'MAXPFXEXCEED|Maximum Number of Prefixes Reached|PREFIX_LIMIT_EXCEEDED|exceeding (configured )?maximum prefix|maximum prefix-limit\S* exceeded|Peer over prefix limit|BGP/\d/(hwBgpPeer)?ROUTE_?(NUM_?)?EXCEED'}
  - {role: bgp_shut, qualifies: [bgp_down], match: 'admin(\.|istrative(ly)?)? shutdown|Peer (De-?|Un)configured|Neighbor deleted|unconfigured neighbor'}
  - {role: bgp_refused, qualifies: [bgp_down], match: 'OPEN Message Error|bad OPEN|bad (peer|remote) AS|peer in wrong AS|(bad )?BGP identifier( wrong)?\)|unacceptable hold time|unsupported.{0,10}(capability|version)|authentication fail|MD5'}
  - {role: hold_expired, qualifies: [bgp_down, ospf_down, ospf_stuck], match: '(hold(ing)?|dead|detect(ion)?|control)[ -]?(timer? )?expired|event HoldTime|Inactiv(ity|eTimer)|BFD (adjacency |node |session )?down|DetectDown|ECHO FAILURE|Echo function failed'}
  - {role: link_down, match: 'link (is |went )?down|changed state to down|LINK_?DOWN(?!_clear)|IF_DOWN_LINK_FAILURE|NO-CARRIER|state DOWN|(lost|no) carrier|carrier (lost|down)|(entered|turned into|into) (the )?down state|OperStatus[ =]down|\b(interface|port) \S+ (is |went )?down|(链路|接口|端口).{0,30}(中断|断开|down)'}
  - {role: link_up, match: 'link (is )?up|changed state to up|LINK_?UP|LOWER_UP|(entered|turned into|into) (the )?up state|OperStatus[ =]up|(链路|接口|端口).{0,30}(恢复|\bup)'}
  - {role: route_change, match: 'null0|black ?hole|discard route|route.{0,40}(withdrawn|deleted|removed|discard)|路由.*(撤销|删除|黑洞)'}
  - {role: no_route, match: 'no route to|network (is )?unreachable|没有路由|路由不可达'}
  - {role: congestion, match: 'tail.?drop|\b(output|egress|tx) queue.{0,30}(drop|discard|overflow)|congest\w*.{0,30}(port|interface|queue|link)|(port|interface|queue|link).{0,40}congest|(output|bandwidth|flow).{0,30}(utili[sz]ation|usage|rate).{0,50}(exceed|threshold|high)|threshold.{0,60}(output|bandwidth) utili|拥塞丢包|带宽.*(超|满)'}

  # Applications, in English and Chinese
  - {role: alarm_cleared, match: '\b(alarm|watermark)\b.{0,40}\b(cleared|disarmed|deactivated|no longer exceeded)|告警.{0,10}(清除|恢复)'}
  - {role: client_gone, match: 'aborted connection \d|(closed|cancell?ed|reset|aborted|terminated) by (the )?client|client (prematurely )?(closed|disconnected|aborted|has gone)|(from|to|on) client( connection)?\b.{0,30}(reset|broken pipe|EOF)|unexpected EOF on client|connection to client lost|broken ?pipe|request aborted|context cancell?ed|client unexpectedly closed|\b(GET|POST|PUT|DELETE|PATCH) \S+ (HTTP\S+ )?499\b'}
  - {role: certificate_errors, match: 'certificate.{0,40}(expired|not valid|verify failed|invalid)|CertificateExpired|x509:|expired.{0,10}certificate|certificate_expired|bad certificate|PKIX path|unknown (certificate authority|ca\b)|self.signed certificate|handshake.failure|证书.*(过期|失效|无效)'}
  - {role: dns_errors, match: 'no such host|server misbehaving|NXDOMAIN|SERVFAIL|UnknownHost|name resolution|Name or service not known|\bENOTFOUND|EAI_AGAIN|(could not|cannot|failed to|unable to) resolve|dns.{0,30}(fail|time|error)|:53: (i/o timeout|read|connect)|(域名|DNS).*(失败|超时)'}
  - {role: disk_errors, match: 'no space left|space exceeded|NOSPACE|read.?only (file ?system|mode|option|replica|transaction|database)|input/output error|disk i/o error|table \S+ is full|ENOSPC|disk (is )?full|disk quota (exceeded|reached)|flood.stage|(low|insufficient|out of) disk|disk resource limit alarm|磁盘.*(满|不足)'}
  - {role: memory_errors, match: 'out ?of ?memory|\boom|memory (resource )?limit( \S+){0,2} (alarm|exceeded)|allowed memory size|cannot allocate memory|GC overhead limit|\bMemoryError|内存(溢出|不足|耗尽)'}
  - {role: alarm, match: '\balarm (set|raised|activated)\b|\bwatermark\b.{0,20}\bexceeded'}
  - {role: exhausted, match: 'too many open files|\bE[MN]FILE\b|file descriptors? (limit|exhausted)|table full|cannot assign requested address|unable to create (new )?native thread|can.?t start new thread|句柄.*(耗尽|过多)'}
  - {role: rejected, match: 'authentication (fail|error)|auth(entication)? required|access.(denied|refused)|permission.?denied|(jwt|token) (is |has )?(expired|invalid)|(invalid|expired) (jwt|token|signature)|signature.{0,15}(invalid|fail|not.?match)|InvalidAccessKey|(entity|payload|message|record|body).{0,3}too.?large|larger than max|maximum payload|\bunimplemented|invalid (password|credentials|api.?key|auth token)|bad credentials|WRONGPASS|NOAUTH|unauthori[sz]ed|unauthenticated|authorization violation|forbidden|not authori[sz]ed|[A-Z]_DENIED\b|login (failed|refused)|(password|credentials).{0,20}(not allowed|incorrect|invalid|rejected)|(status|code|HTTP|returned|answered|exception|responded( with)?)\W{0,3}4(0[13]|13)\b|认证失败|鉴权失败|密码错误'}
  - {role: bad_login, match: 'authentication (fail|error)|auth(entication)? required|access.denied for user|(jwt|token) (is |has )?(expired|invalid)|(invalid|expired) (jwt|token)|InvalidAccessKey|invalid (password|credentials|api.?key|auth token)|bad credentials|WRONGPASS|NOAUTH|unauthenticated|authorization violation|login (failed|refused)|(password|credentials).{0,20}(not allowed|incorrect|invalid|rejected)|(status|code|HTTP|returned|answered|exception|responded( with)?)\W{0,3}401\b|认证失败|密码错误'}
  - {role: bad_request, match: 'unknown (column|table|database|method)|no such (column|table)|NoSuchBucket|(column|relation|table|database|bucket|topic|queue|stream|index|collection)( \S+)? (does not|doesn.t) exist|index_not_found|\b(failed with|returned|responded( with)?|answered|unexpected) ((http|status|code)\W{1,2}){0,3}4(0[045]|1[05]|22)\b'}
  - {role: rate_limited, match: 'rate.?limit|limiting (requests|connections)|too many requests|quota exceeded|exceeded.{0,20}quota|(status|code|HTTP\S*|returned|answered|responded( with)?)\W{0,3}429\b|ThrottlingException|reduce your request rate|ThroughputExceeded|限流'}
  - {role: bad_message, match: 'deseriali[sz]|(can.?t|cannot|could not|failed to|unable to|error) (decod|pars|unmarshal)|JsonParse|DecodeError|InvalidProtocolBuffer|SerializationException|MessageConversion|malformed (message|payload|record)|poison|(反序列化|消息解析).*(失败|异常|错误)'}
  - {role: rebalances, match: 'rebalanc|revok\w* .{0,30}partitions|partitions? revoked|poll (interval|timeout).{0,30}(exceeded|expired)|max\.poll\.interval|\(re-\)joining group|leaving group|CommitFailed|重平衡|再均衡|再平衡'}
  - {role: lock_timeouts, match: 'deadlock|(database|table) is locked|lock (wait|conflict)|still waiting for \w*lock|waiting for .{0,30}\block\b|lock timeout|(could not|cannot|failed to) (obtain|acquire) .{0,10}lock|CannotAcquireLock|死锁|锁等待|等待.{0,4}锁|获取锁'}
  - {role: cache_flush, match: 'flush(all|db|_all)|cache.{0,20}(flushed|cleared|invalidated|purged)|(flush|clear|purg|invalidat)\w* .{0,20}cache|缓存.*(清空|失效)|清空缓存'}
  - {role: cache_misses, match: 'cache miss|缓存(未命中|击穿|穿透)'}
  - {role: user_refusals, match: 'too many connections for|max_user_connections'}
  - {role: refusals, match: 'too many (clients|connections)|remaining connection slots|max(imum)? (number of (clients|connections)|connections exceeded)|too many simultaneous|no more connections allowed|max_user_connections|MaxRequestWorkers|max_(client_conn|user_connections|connections).{0,30}(reached|exceeded)|connection limit (reached|exceeded)|连接数.*(上限|已满|过多|超)|太多的?客户'}
  - {role: retries, match: '(?<!max )\bre-?tr(y|ies|ying|ied)\b(?!.after)|requeu|redeliver|\bnack|backing off|\battempt[ =#]*\d|重试|重新入队|重新投递|重投'}
  - {role: wait, match: 'connection is not available|(could ?n.t|cannot|failed to|unable to) (get|acquire|obtain) .{0,20}connection|QueuePool limit|PoolTimeout|pool.{0,30}(exhausted|timeout|timed out|is full|limit)|query_wait_timeout|(waiting for|acquiring) .{0,20}connection|连接池|获取.{0,8}连接'}
  - {role: throttling, match: 'cpu.{0,20}(throttl|starv|saturat|high)|high cpu|event loop (blocked|lag)|thread starvation|CPU.*(过高|限流|打满)'}
  - {role: gc, match: 'full gc|pause full|gc pause|long gc|GC ?(停顿|耗时)'}
  - {role: overload, match: 'overload|RejectedExecution|queue (is )?full|reset reason: overflow|resource.?exhausted|maximum (bytes|messages) exceeded|load shed|shedding load|congestion|过载|拥塞'}
  - {role: unreachable, match: 'connection (was )?(refused|reset|aborted|closed|lost|is closed)|connection to \S+ (refused|failed)|ECONN(REFUSED|RESET)|EHOSTUNREACH|(failed|unable|could not|cannot|can.?t) (to )?(connect|contact|reach|dial|establish|make connection)|Connect(ion)?(Error|Exception)|connect call failed|socket hang up|fetch failed|closed (the )?connection|server (has gone away|disconnected)|no (live upstreams|(servers?|backends?) available|available (server|backend)|healthy (upstream|instance|backend)|responders|connection established)|upstream connect error|ConnectionLoss|(code = |StatusCode\.|Exception: |\b14 )unavailable|\bserver \S+ is DOWN|Communications link failure|连接被拒绝|连接失败|无法连接'}
  - {role: timeouts, match: 'timed? ?out(?![=_\w])|ETIMEDOUT|Timeout(Error|Exception)|Deadline_?Exceeded|timeout ?(exception|error|after|exceeded|expired|while|waiting)|deadline exceeded|i/o timeout|超时'}
  - {role: crashes, match: '\bpanic\b(?! serving| recovered)|panicked at|signal:? (killed|SIGKILL)|address already in use|EADDRINUSE|segfault|segmentation fault|core dumped|CrashLoop|back-off restarting|exited with (exit )?(code|status) [1-9]|main process exited|fatal error(?!: +Uncaught)|application (run )?failed|崩溃|异常退出|启动失败'}
  - {role: latency, match: '\bslow\b|took too long|duration: \d|Query_time|# User@Host:|慢(查询|请求|调用)|耗时过长|响应(缓慢|慢)'}
  - {role: slow_statement, match: 'duration: [\d.]+ ms +(statement|execute|plan)|Query_time|\bslow (query|sql|statement)|慢查询'}
  - {role: exceptions, match: 'unhandled|uncaught|Traceback|Null(Pointer|Reference)|StackOverflowError|\b(Type|Key|Attribute|Index|Value|Name|Reference|Range|Syntax|Assertion|ZeroDivision|Programming|Recursion|FunctionClause|Import|ModuleNotFound)Error|(IllegalArgument|OutOfBounds|ClassCast|NumberFormat|Arithmetic|NoSuchElement|SyntaxError)Exception|IllegalState|runtime error:|`\S[^:]{0,80}: .{0,300}\(\w+(::\w+)*\)$|\.rb:\d+:in .{0,300}\(\w+(::\w+)*\)$|an? (nil|undefined) value|nil pointer|call to (an )?undefined|空指针|未捕获|未处理的异常'}
  - {role: bad_shape, match: '\bKeyError|undefined (array key|index|offset|property)|cannot read propert|NoneType|nil:NilClass|for nil\b|null given|cannot unmarshal|Unrecognized(Property| field)|MismatchedInput|missing (required )?(field|key|property)|unexpected (token|character)|JSONDecodeError'}
  - {role: call_errors, match: 'circuit.?breaker.{0,40}\bopen|\b(failed with|returned|responded( with)?|answered|unexpected|got) ((http|status|code|error)\W{1,2}){0,3}(429|5\d\d)\b'}
  - {role: stopped, match: 'shutting down|shutdown (request|complete)|SIGTERM|\bstopp(ed|ing)\b|terminat(ed|ing)\b(?! connection)|deactivated|de-?registered|(服务|进程).*(停止|退出)'}
  - {role: batch, match: 'backfill|\bbulk\b|\breplay|re-?index|campaign|flash sale|load test|批量|回填|补数|促销'}
  - {role: signalling, match: 're-?(registration|attach)|(registration|attach) (request|storm)|NG ?Setup|信令'}
  - {role: reconfigured, match: 'CONFIG_I|UI_COMMIT|UI_CMDLINE|LOGGEDCMD|CMDRECORD|\bcommitted:|\bmtu\b.{0,20}\d{3}|CFG_?CHANGE|configuration (applied|reloaded|changed|committed)|config\w* reload|ifreload|SIGHUP|\bstarting .{0,60}version|handling signal: hup|booting worker|\blistening (on|at)\b|startup complete|started server process|配置.*(生效|加载|变更)'}
  - {role: errors, match: '\b(error|exception|fail(ed|ure)?|refused|unavailable)\b|失败|异常|错误'}

# Searched in a change's added and removed lines; without a diff, in its summary.
changes:
  - {role: cosmetic, match: '^\W*(description|comment|banner|alias|#|!|//)|(?<![=:] ")\b(descriptions?|translations?|typo|readme|wording|footer|copy|text|log.?level\W*(?!debug|trace)\w*)(\b|_)'}
  - {role: verbosity, match: 'level\W+(debug|trace)|verbos'}
  - {role: mtu, match: '\bmtu\b|jumbo'}
  - {role: filter, match: 'access-(group|list)|\bacl\b|traffic-filter|firewall|\bfilter\b|\b(deny|drop|reject)\b|iptables|networkpolicy'}
  - {role: vlan, match: 'vlan|\bpvid\b|dot1q|bridge-(vids|access)'}
  - {role: bgp, match: '\bbgp\b|remote-as|\b(neighbor|peer) \S+ (shutdown|password|ignore)|route-map|prefix-list'}
  - {role: ospf, match: 'ospf|(hello|dead)-interval'}
  - {role: shutdown, match: '^\W*(no |undo )?(shutdown|disable;?)\s*$|interfaces? \S+ disable|link-down yes|link set .*down|shut(ting)? ?down .{0,20}(port|interface)'}
  - {role: route, match: '\broute\b|route-static|null0|black ?hole|next-hop'}
  - {role: backoff, match: 'back.?off|retry.?(delay|interval|wait)'}
  - {role: retry, match: 'retr(y|ies)|attempts|requeue|redeliver'}
  - {role: timeout, match: 'time.?out|deadline'}
  - {role: connection_limit, match: 'max_?(client_)?conn|maxclients|pool.?(size|max)|max(imum)?.?pool|connection.?limit'}
  - {role: poll, match: 'max.poll|session.timeout|heartbeat.interval'}
  - {role: rate, match: '\brate\b|limit_req|rate_|_rate|batch|backfill|campaign|replay'}
  - {role: concurrency, match: 'concurrency|parallel|workers|prefetch|consumers|threads'}
  - {role: disk, match: 'disk|storage|volume'}
  - {role: cpu, match: '\bcpu'}
  - {role: memory, match: 'memory|xmx|heap'}
  - {role: cache, match: 'cache|\bttl\b|_ttl|flush'}
  - {role: certificate, match: 'cert|\btls\b|\bssl\b'}
  - {role: dns, match: '\bdns|resolv|nameserver|corefile'}
  - {role: credentials, match: 'passw|secret|token|api.?key|credential|\bauth'}
  - {role: address, match: '(url|host|port|addr(ess)?|endpoint|upstream|dsn)\b\W*[=:]'}
  - {role: files, match: 'nofile|ulimit|open.?files|max.?fds'}
  - {role: query, match: '(drop|alter|remove)[ _]?(index|key)|\bselect\b.{0,80}\bfrom\b|\blimit \d|order by|(db|conn|tx|session|repo|store)\w*\.(query|execute|get|find)\w*\('}
  - {role: release, match: '\.(release|close|dispose|putconn)\w*\(|\bfinally\b|\bdefer\b'}
  - {role: schema, match: 'migration|alter table|create index|lock table'}
  - {role: stop, match: '\bstop|replicas\W+0\b|scale\w* .{0,30}(zero|\b0\b)|systemctl (stop|disable)|decommission'}
  - {role: maintenance, match: 'maintenance|reboot|restart|failover|upgrade|维护|割接'}

# Searched in the incident's title: which signals measure what was reported.
symptoms:
  - {roles: [lag, backlog, job_duration, latency, wait, work], match: '\b(late|lag\w*|behind|stale|backlog|delay\w*|stuck)\b|积压|延迟|滞后'}
  - {roles: [latency, transit, job_duration, wait, timeouts, lag], match: 'slow|latency|\bp9\d|response time|慢|卡'}
  - {roles: [timeouts, probe, loss, errors, availability, latency, call_errors], match: 'tim(e|ed|ing).?outs?|超时'}
  - {roles: [errors, availability, loss, probe, up, timeouts, call_errors, exceptions, restarts], match: 'error|fail|availab|\b5(xx|\d\d)\b|\bdown\b|unreachable|错误|失败|不可用|报错'}
  - {roles: [traffic, work, bytes, packets, loss], match: 'throughput|(cannot|can.t|unable to) (reach|connect)|not (being )?process|(traffic|volume|requests).{0,20}\b(drop|fell|fall|low\b)|no traffic|packet loss|流量|吞吐|丢包'}
