# The sentences of a report, by their codes. A blank is `{name}`, or `{name:form}` with a form of ops_rca/report/wording.py.
version: 1
messages:
  # Findings
  finding: "{finding:describe}"
  roles: "{roles:titles}"
  phrase: "“{phrase:short}”"
  the_symptom: 症状
  or: 或
  comma: 、
  semicolon: ；
  more: "{names}等（另有 {count} 个）"
  gist.up: "{title}增加"
  gist.down: "{title}下降"
  gist.lines: "日志显示{title}"
  gist.unusual_lines: 日志中出现不寻常的内容
  gist.at_limit: "{title}达到上限"
  gist.used_up: "{title}耗尽"
  gist.chronic: "整个窗口内一直有{title}"
  gist.stopped_calls: 对依赖的调用停止
  state.link_state.down: 链路中断
  state.link_state.up: 链路恢复
  state.admin_state.down: 端口被关闭
  state.admin_state.up: 端口被启用
  state.dark_port.down: 端口流量归零
  state.dark_port.up: 端口开始有流量
  state.link_down.up: 链路开始丢失载波
  state.restarts.up: 进程重启
  state.bgp_state.down: BGP 会话中断
  state.ospf_state.down: OSPF 邻接脱离 Full 状态
  state.up.down: 进程已退出或无响应
  state.probe.down: 拨测失败
  state.certificate.down: 证书过期
  when: "始于 {onset:interval}"
  when.over: "始于 {onset:interval}，止于 {ended:clock}"
  when.always: 从有数据起一直如此
  seen_by: "，由 {observer} 上报"
  share: "，占请求的 {share:percent}"
  shows.shift: "{gist}，从 {before:amount} 变为 {level:amount}{share}，{when}（{name:series}{seen_by}）"
  shows.unnamed: "{gist}，从 {before:amount} 变为 {level:amount}，{when}{seen_by}"
  shows.state: "{gist}，{when}（{name:series}{seen_by}）"
  shows.chronic: "{title}{share}，{when}（{name:series}{seen_by}）"
  shows.limit: "{gist}，已用 {level:amount}，上限 {limit:amount}，{when}（{name:series}）"
  shows.vanished: "{name:series} 消失，{when}，而它的其他序列仍在上报"
  shows.silent: "{last:clock} 起不再打印“{name:short}”（此前有 {lines:count} 条），其他日志仍在输出"
  shows.slower: "{route:clipped}耗时从 {before:amount} 增至 {level:amount}，始于 {onset:interval}（访问日志抽样的中位数）"
  requests: 请求
  shows.lines: "{observer}自 {since:clock} 起打印“{name:quoted}”{times}，{before}"
  shows.steady_lines: "{observer}自 {since:clock} 起打印“{name:quoted}”{times}，{before}，不属于突增"
  lines.once: 1 次
  lines.times: "共 {count:count} 次"
  lines.before: "本时间窗内此前为 {count:count} 次"
  lines.never: 本时间窗内此前从未出现
  change.name: "{at:clock} 的{kind:phrase}“{summary:summary}”"
  change.edits: "{name}（{edits}）"
  seconds: "{count:count} 秒"
  minutes: "{count:count} 分钟"
  hours: "{count:count} 小时"
  days: "{count:count} 天"

  # Checks
  at_several: "{what}（{entities:listed}）"
  at_nobody: "{what}（它没有已知的{place:phrase}）"
  change_of: "{settings:settings}相关的变更"
  change_before: 紧挨在异常之前的变更
  check.unmeasured: "没有完整的指标序列能衡量{what}"
  check.not_up: "{what}没有明显增加"
  check.not_down: "{what}没有明显下降"
  check.not_shifted: "{what}没有明显变化"
  check.logs_incomplete: "日志缺失太多，无法判断是否有{what}"
  check.not_logged: "日志完整，其中没有新出现的{what}"
  check.no_limit: "没有同时给出{roles:titles}及其上限的指标"
  check.at_limit: "{roles:titles}达到上限：峰值 {peak:amount}，上限 {limit:amount}"
  check.at_lower_limit: "{roles:titles}峰值 {peak:amount}，上限 {limit:amount}，但有迹象表明实际上限更低：{refusals:titles}"
  check.below_limit: "{roles:titles}始终低于上限：最高 {peak:amount}，上限 {limit:amount}"
  check.no_timing: "没有观测到{what}，无法比较先后"
  check.overlap: "{at} 的{other:titles}偏离基线期间，{one:titles}有 {share:percent} 的时间与之重合"
  check.order_holds: "{one:titles}的变化（{first:interval}）早于 {at} 的{other:titles}变化（{then:interval}）"
  check.order_fails: "{one:titles}的变化（{first:interval}）晚于 {at} 的{other:titles}变化（{then:interval}）"
  check.order_unknown: "{one:titles}的变化（{first:interval}）与 {at} 的{other:titles}变化（{then:interval}）分不出先后"
  check.not_shown: "没有观测到{roles:titles}方面的迹象"
  check.repeats: "{roles:titles}：自 {since:clock} 起先后出现 {times:count} 次"
  check.changed: "{change:edits}，比异常开始早 {lead:duration}"
  check.changes_incomplete: "变更记录不全，无法判断是否有{what}"
  check.not_changed: "记录中没有{what}"
  check.some_replicas: "{roles:titles}只在 {label} {values:listed} 上异常，其他副本正常"
  check.all_replicas: 没有哪个副本明显比其他副本差
  check.climbs: "{finding:describe}，上涨 {steps:count} 段，几乎没有回落"
  check.not_climbing: 它占用的资源都没有持续上涨
  check.not_stated: "已读取的状态中没有{title:phrase}的迹象"
  check.no_stray_address: 报错中没有出现此前无人监听的地址
  check.only_named: 它没有监控数据，只能从调用方的表现推断
  check.has_telemetry: 它有自己的监控数据
  check.one_end: "链路两端没有都采集{roles:titles}"
  check.both_ends: "{port} 的{roles:titles}为 {here:amount}，对端 {peer} {peer_port} 为 {there:amount}"
  check.one_size: 没有同时使用两种包长的拨测
  check.two_sizes: "{large:count} 字节的拨测成功率为 {large_pass:percent}，{small:count} 字节的为 {small_pass:percent}"
  check.steady: "{name:series} 上报正常，没有持续恶化：当前平均 {now:amount}，此前平均 {before:amount}"
  check.serves: 访问日志持续输出，失败没有增多，也没有明显变慢
  path.holds: "{place} 在受影响的路径上：{reason}"
  path.fails: "{place} 不在受影响的路径上：{reason}"
  path.unknown: "无法确定 {place} 是否在受影响的路径上：{reason}"
  path.no_ports: 拓扑中没有它的端口信息
  path.carries: 它承载着流量
  path.no_traffic_seen: 没有看到流量经过
  path.no_link: 它不在拓扑的任何链路上
  path.off_route: "从 {subject} 出发的路由不经过它"
  path.no_counter: 没有计数器能说明它是否承载流量
  path.idle: 故障前后它都没有流量
  path.on_route: "从 {subject} 出发的路由经过它，且有流量"
  query.of: "{entities:listed}的{kind:phrase}"
  query.change: "{entity} 在 {at:iso} 的变更"
  query.links: "拓扑中 {entity} 的链路"
  query.state: "{entity} 的状态"
  query.probes: "{entity} 的拨测成功率"
  query.route: "拓扑中的路径 {route}"

  # Conflicts
  conflict.clock_ahead: "日志的时钟似乎比指标快约 {hours:count} 小时，因此没有采用日志"
  conflict.clock_behind: "日志的时钟似乎比指标慢约 {hours:count} 小时，因此没有采用日志"
  conflict.unmirrored: "日志中出现{roles:titles}，但指标上没有体现"
  conflict.setting: "有变更把{roles:titles}设为 {value}，但指标中从未出现这个值"

  # The six rules
  rule.no_symptom: 数据中看不到症状本身。
  rule.no_chain: "从 {entity} 到症状，没有一条证据链足以解释这么大的影响。"
  rule.guessed_edge: "拓扑和数据都没有表明 {effect} 依赖 {cause}。"
  rule.late: "{cause} 的异常比 {effect} 出现得晚。"
  rule.conflict: "两个数据源对 {entity} 的说法互相矛盾。"
  rule.rivals: "{entities:listed}也可能是根因。"
  rule.unobserved: "{entity} 同样能解释故障，而它的监控数据不全。"
  rule.itself_unobserved: "{entity} 没有监控数据，只有其他对象的间接反映。"
  rule.edge: "如果拓扑漏掉了 {origin} 与 {entity} 之间的依赖，或方向写反了，{entity} 就可能是根因。"
  rule.unlisted_port: "有流量从 {entity} {port} 发出，而拓扑中没有这个端口。"
  rule.clock: "区分 {origin} 和 {entity} 只能靠时间先后，而两者的时钟偏差可能比这个时间差更大。"
  rule.either_side: "错误发生在 {origin} 与 {entity} 之间，没有变更能说明是哪一方的问题。"
  rule.other_change: "{origin} 依赖的 {entity} 也恰好在故障开始时有变更。"
  rule.changed_sibling: "{entity} 与 {origin} 有共同的依赖，它恰好在那时有变更，之后表现也变了。"
  rule.outward: "{entity} 在等待某个尚未查明的对象。"
  rule.whose_certificate: "{entity} 拒绝的证书可能属于对端，而报错没有指明是谁的。"
  rule.unknown_sender: "{entity} 的负载上升了，但已知的调用方都没有多发请求的迹象。"
  rule.unknown_holder: "{entity} 上被占用的锁或连接变多了，但看不出是哪个调用方占用的。"
  rule.no_baseline: 数据中没有正常时段，看不出故障最先出现在哪里。
  rule.cut_short: 排查提前结束，可能还有可疑对象没查到。
  rule.guessed_role: "{entity} 的指标 {metric} 的含义是按名称猜测的，且只有时间上的吻合；请在角色文件中声明它的含义。"
  rule.one_source: "只有一类数据源或一个观测方显示 {entity} 有故障；确认需要指标、日志、调用链、变更、状态中的两类。"

  # The chain
  place.port: "{entity} {port}"
  place.only: "{place}（仅 {label} {values:listed}）"
  naming: "{place} {what}"
  naming.quoted: "{place} {what}：“{line:short}”"
  naming.changed: "{place} {what}，发生在{kind:phrase}“{summary:summary}”之后"
  naming.stated: "{place} {what}：{finding:gist}"
  naming.fault: "{place} 的故障"
  headline.behind: "{missing}；证据只能追到 {entity}（{what:phrase}）"
  naming.apart: ；另有一处独立故障：
  step: "{place}：{what}"
  way.calls: "{effect} {through}依赖 {cause}"
  way.runs_on: "{effect} 运行在 {cause} 上"
  way.link: "{effect} 的网络路径{through}到达 {cause}"
  way.feeds: "{cause} 向 {effect} 投递任务，或从中消费任务"
  way.demand: "{effect} 的负载来自 {cause}"
  way.guessed: "拓扑中 {cause} 与 {effect} 没有关联"
  way.through: "经由{hops:listed}"
  way.first: "{way}，且 {cause} 先出现异常（先是 {first:interval}，后是 {then:interval}）"
  way.together: "{way}，且 {cause} 可能先出现异常（分别为 {first:interval} 和 {then:interval}）"
  way.always: "{way}"

  # Where each entity stands
  standing.weak: "{finding:gist}，但幅度太小，不足为据"
  standing.seen: "{finding:gist}（{at:clock}）"
  standing.effect: "{what}，是受{causes:listed}影响所致"
  standing.route: "{what}，且能传导到症状"
  standing.small: "{what}，但幅度太小，不足以解释症状"
  standing.ended: "{what}，但 {ended:clock} 就已结束，而症状仍在持续"
  standing.late: "{what}，晚于症状出现"
  standing.no_route: "{what}，但没有途径能传导到症状"
  out.off_path: "{finding:gist}，但{route}"
  out.mechanism: "根因不是{title:phrase}：{why}"
  out.effect: "它的异常是受{causes:listed}影响所致"
  out.change: "{change:change}：无论内容还是效果都与因果链无关联"
  quiet.one: "{where}未见异常（{names:listed}上报正常，数值平稳）"
  quiet.several: "{where}未见异常（{names:listed}均上报正常，数值平稳）"
  quiet.log: 访问日志
  quiet.where: "{entity}"

  # Facts
  fact.scope: "{what}；仅限{scope:listed}"
  fact.access: "自发现故障以来，访问日志中约 {share:percent} 的请求失败（{statuses:listed}）{scope}"
  fact.routes: "；仅限 {routes:listed}"
  fact.holder: "持锁的是进程 {number}"
  fact.holder.last: "持锁的是进程 {number}，它最后一条日志是“{line:short}”"
  fact.sum: "{metric} 的 {count} 条序列"
  fact.change: "{change:edits}"
  fact.earlier: "此前还发生过一次异常，大约从 {start:clock} 持续到 {end:clock}"

  # Actions
  action.rollback: "回滚 {entity} 的{kind:phrase}“{summary:summary}”"
  action.recovers: "{entity} 恢复到基线水平"
  action.loop: "限制或暂停 {entity} 的重试，它使 {loaded} 的负载居高不下"
  action.loop.verify: 重试量回落并保持在低位
  action.inspect: "排查 {entity}，从 {at:clock} UTC 的{roles:titles}入手"
  action.inspect_line: "修复 {entity} 自 {at:clock} UTC 起出现的错误：“{line:short}”"
  action.revive: "确认 {place} 是否在运行、能否响应；如果不能，先保存最后的日志再重启"
  action.measured: 拿到新数据，然后重新诊断

  # What is not known: each has a summary and a next step
  unknown.failed: "{source:phrase}读取失败，缺少{kind:phrase}数据：{reason:phrase}。"
  unknown.failed.next: "恢复{source:phrase}，或检查它的登录凭据。"
  unknown.stranger: "这个时间窗口内，所有数据源中都没有 {entity}。"
  unknown.stranger.next: 检查名称和时间是否正确；`ops-rca doctor` 可列出能看到的对象。
  unknown.misspelt: "这个时间窗口内，所有数据源中都没有 {entity}。"
  unknown.misspelt.next: "是否想查 {names:either}？"
  unknown.no_baseline: 没有可供对比的基线。
  unknown.no_baseline.next: 让数据至少包含故障前两分钟的正常时段。
  unknown.unmeasured: "{entity} 上没有正在上报、能反映症状的信号。"
  unknown.unmeasured.next: "采集 {entity} 的延迟和错误指标，或改查一个有这些指标的对象。"
  unknown.unmeasured_fleet: 没有正在上报、能反映症状的信号。
  unknown.unmeasured_fleet.next: 采集各服务的延迟和错误指标，或指定一个有这些指标的对象。
  unknown.unread: "查询预算内没来得及读取 {entity}，{consequence}。"
  unknown.unread.next: "单独诊断 {entity}。"
  unknown.blind: "{entity} 的监控数据不全（{lacks}），{consequence}。"
  unknown.blind.next: "直接查看 {entity} 的错误、重试、延迟和最近一次变更，并恢复它的监控。"
  unknown.blind_device: "{entity} 的监控数据不全（{lacks}），{consequence}。"
  unknown.blind_device.next: "登录 {entity} 查看接口计数器、MTU、过滤规则和最近一次变更，并恢复它的监控。"
  unknown.named: "{entity} 没有监控数据，而 {observer} 的报错指向它。"
  unknown.named.next: "从 {observer} 所在的环境调用一次 {entity}，并联系其负责人或查看其状态页。"
  unknown.conflict: "各数据源对 {entity} 的说法互相矛盾：{what}。"
  unknown.conflict.next: "直接检查 {entity}，确认哪个数据源是对的。"
  unknown.edge: "{entity} 的异常无法用 {origin} 解释，拓扑可能漏掉了两者之间的依赖。"
  unknown.edge.next: "确认 {origin} 与 {entity} 之间是否有调用、方向如何，并补充到拓扑中。"
  unknown.unlisted_port: "有流量从 {entity} {port} 发出，而拓扑中没有这个端口；根因可能在它后面。"
  unknown.unlisted_port.next: "确认 {entity} 的 {port} 连到哪里，并把这条链路补充到拓扑中。"
  unknown.clock: "{origin} 和 {entity} 究竟谁引发了谁，目前只能靠时间先后判断。"
  unknown.clock.next: "核对 {origin} 与 {entity} 的时钟；或短暂停掉重试或额外的负载，看两者是否都恢复。"
  unknown.either_side: "错误发生在 {origin} 与 {entity} 之间，哪一方都可能有问题。"
  unknown.either_side.next: "核对 {origin} 与 {entity} 为对方配置的地址、凭据和限额。"
  unknown.other_change: "{origin} 和 {entity} 都在故障前不久有变更，且都只有时间上的吻合。"
  unknown.other_change.next: 先回滚其中一个变更，看故障是否消失。
  unknown.changed_sibling: "{origin} 没有变更，但与它有共同依赖的 {entity} 在故障前不久有变更。"
  unknown.changed_sibling.next: "确认 {origin} 是否读取 {entity} 写入的数据；如果是，回滚那次变更。"
  unknown.outward: "{entity} 在等待某个尚未查明的对象。"
  unknown.outward.next: "在请求卡住时查看 {entity} 连着谁，并补充到拓扑中。"
  unknown.whose_certificate: "{entity} 拒绝的证书可能属于对端，而报错没有指明是谁的。"
  unknown.whose_certificate.next: "检查 {entity} 及其调用的各个服务端的证书有效期。"
  unknown.unknown_holder: "{entity} 上被占用的锁或连接变多了，但看不出是哪个调用方占用的。"
  unknown.unknown_holder.next: "按客户端列出 {entity} 上未结束的事务和连接，从最早的看起。"
  unknown.unknown_sender: "{entity} 的负载上升了，但已知的调用方都没有多发请求的迹象。"
  unknown.unknown_sender.next: "按请求量列出 {entity} 的客户端，把新出现的补充到拓扑中。"
  unknown.guessed_edge: "拓扑和数据都没有表明 {origin} 依赖 {entity}。"
  unknown.guessed_edge.next: "确认 {origin} 是否使用 {entity}，并通过 --topology 声明。"
  unknown.one_source: "没有第二类数据源能佐证 {entity} 的故障。"
  unknown.one_source.next: "查看 {entity} 在 {at:clock} UTC 前后的{kinds:phrases}。"
  unknown.one_state: "没有第二类数据源能佐证 {entity} 的故障，也看不出从何时开始。"
  unknown.one_state.next: "到 {entity} 上核实，或补充它的{kinds:phrases}后重新诊断。"
  unknown.undecided: "无法判断是不是 {entity} {title:phrase}：{what}。"
  unknown.undecided.next: "直接到 {place} 上核实，并把这一项纳入监控。"
  unknown.rival: "现有数据无法区分根因在 {origin} 还是 {entity}。"
  unknown.rival.next: "取 {at:clock} UTC 之后的一个失败请求，跟踪它经过 {origin} 和 {entity} 的过程。"
  unknown.no_lead: 现有数据无法锁定根因。
  unknown.no_lead.next: "跟踪一个经过{entity}的失败请求，看在哪一步出错。"
  unknown.further: "还有其他监控盲区：{entities:listed}。"
  unknown.further.next: 执行 `ops-rca doctor` 查看完整列表。
  unknown.entity_limit: "排查已达到 {limit:count} 个对象的上限，其余对象没有读取。"
  unknown.entity_limit.next: 指定一个更接近故障的对象，或调高 ops-rca.toml 中 [budget] 下的 `entities`。
  unknown.incomplete: "{source:phrase}提供的{kind:phrase}数据不完整{whose}：{reason:phrase}。"
  unknown.incomplete.next: "解决{source:phrase}的这个问题，或缩小时间窗口。"
  unknown.incomplete_topology: "{source:phrase}提供的{kind:phrase}数据不完整{whose}：{reason:phrase}。"
  unknown.incomplete_topology.next: 通过 --topology 提供依赖关系。
  unknown.no_metrics: 这个时间窗口内没有指标数据。
  unknown.no_metrics.next: 通过 --prometheus 或 --metrics 接入指标。
  unknown.no_logs: 这个时间窗口内没有日志。
  unknown.no_logs.next: 通过 --elasticsearch 或 --logs 接入日志。
  unknown.no_changes: 这个时间窗口内没有变更数据。
  unknown.no_changes.next: 通过 --changes 提供发布和配置变更记录。
  unknown.no_topology: 这个时间窗口内没有拓扑数据。
  unknown.no_topology.next: 通过 --topology 提供依赖关系。
  whose: "（涉及{entities:listed}）"
  the_system: 整个系统
  may_be_the_cause: 它有可能就是根因
  nothing_is_known: 那里即使有故障也可能看不到
  lacks.source: "没有{kind:phrase}"
  lacks.part: "{kind:phrase}不完整：{reason:phrase}"
  lacks.gaps: 数据有缺口
  lacks.since: "{start:clock} 起{what}"
  lacks.between: "{start:clock} 至 {end:clock} {what}"
  hole.scrape_fails: 指标抓取失败
  hole.metrics_stop: 指标中断
  hole.frozen: 指标停在最后的数值不再变化
  hole.logs_stop: 日志中断

  # Notes
  note.short_baseline: "基线只有 {count} 个采样点，不足以区分持续变化和偶发毛刺。"
  note.bad_days: "{days} 天前的同一时段也出现过该症状。"
  note.routine: "{entities:listed}的波动在前几天的同一时段也有，已视为正常。"
  note.statement: "{author}反馈“{text:clipped}”：仅作线索，不作证据。"
  note.a_person: 有人
