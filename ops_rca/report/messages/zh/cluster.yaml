# What is said of a Kubernetes cluster. A command ends its sentence, so that it can be copied.
version: 1
messages:
  cluster.words: "“{text:quoted}”"
  cluster.run: "查看 `{command}`"
  cluster.services: 各服务
  cluster.event: "{kind} {name} 的事件 {reason}（×{count}）：“{text:quoted}”"
  cluster.ready: "{kind} {name} 就绪的 Pod 为 {ready}/{wanted}"
  cluster.ready.pod: "{count}；Pod {pod}：{text:quoted}"
  cluster.restarted: "{phase}，已重启 {restarts} 次"
  cluster.idle: "{phase}，未就绪"
  cluster.ready.quoted: "{count}：{text:quoted}"

  # Scheduling
  cluster.affinity: "没有节点满足它的{kind:phrase}规则"
  cluster.affinity.mend: "放宽{kind:phrase}规则，或增加满足条件的节点：{command}"
  cluster.too_large: "它申请了 {asked:listed}，没有节点还剩这么多资源"
  cluster.too_large.mend: "调低它的资源申请量，或增加资源充足的节点：{command}"
  cluster.refused: "调度器提示“{text:quoted}”"
  cluster.no_room.mend: "增加能容纳它的节点，或调整它的调度要求：{command}"
  cluster.selector: "没有节点匹配它的{kind:phrase} {wanted}"
  cluster.selector.mend: "修正{kind:phrase}，或给节点打上匹配的标签：{command}"
  cluster.cordoned: 能容纳它的节点都已被封锁（cordon）
  cluster.cordoned.mend: "如果维护已经结束，解除封锁：{command}"
  cluster.tainted: "能容纳它的节点带有污点 {taint}，而它没有对应的容忍"
  cluster.tainted.mend: "给它添加容忍，或去掉污点：{command}"
  cluster.unheeded: "它的 Pod 指定了调度器 {scheduler}，但没有任何调度器处理过它"
  cluster.unheeded.mend: "启动 {scheduler}，或修正 Pod 的 schedulerName；先看它是否在运行：{command}"

  # Volumes
  cluster.no_claim: "它的 PVC {claim} 不存在"
  cluster.volume: "无法挂载存储卷：“{text:quoted}”"
  cluster.volume.mend: "让存储卷在 Pod 可调度的节点上可用；从这里查起：{command}"
  cluster.volume.taken.mend: "停掉占用该卷的 Pod，或改用 Recreate 策略发布；查看是谁在占用：{command}"
  cluster.unbound: "它的 PVC {claim} 未绑定：{why}"
  cluster.unbound.mend: "提供符合要求的存储卷，或按现有的卷重建 {claim}：{command}"
  cluster.unbound.taken: "存储卷 {volume} 已属于 PVC {claim}"
  cluster.unbound.all_taken: 该存储类的卷都已被占用
  cluster.unbound.class: "存储类 {name} 不存在"
  cluster.unbound.selector: "没有空闲的卷匹配它的选择器 {wanted}"
  cluster.unbound.mode: "没有空闲的卷支持访问模式 {modes:listed}"
  cluster.unbound.size: "它申请 {size}，而最大的空闲卷只有 {largest}"
  cluster.unbound.phase: "状态为 {phase}，申请的是存储类 {name} 的 {size}"

  # Admission
  cluster.quota: "ResourceQuota {name} 拒绝创建新的 Pod（{text:quoted}）"
  cluster.quota.full: "ResourceQuota {name} 的 {resource} 配额已用完（已用 {used}，上限 {hard}）"
  cluster.quota.harms: "{what}，导致{victims:listed}受阻"
  cluster.quota.mend: "调高配额，或把工作负载缩减到配额之内：{command}"
  cluster.limit_range: "LimitRange 拒绝创建新的 Pod（{text:quoted}）"
  cluster.limit_range.mend: "放宽 LimitRange，或把工作负载的资源设在其范围内：{command}"
  cluster.not_admitted: "它的 Pod 被拒绝创建：“{text:quoted}”"
  cluster.not_admitted.mend: "修复拒绝它的准入检查，或让 Pod 满足检查要求：{command}"

  # Starting
  cluster.missing: "它需要的{kind:phrase} {name} 不存在"
  cluster.missing.mend: "创建{kind:phrase} {name}，或修正工作负载中引用的名称：{command}"
  cluster.missing_key: "它需要键 {key}，而 {kind} {name} 中没有"
  cluster.missing_key.mend: "修正工作负载中的键名，或添加 {key}：{command}"
  cluster.image: "无法拉取镜像 {image}：{why}"
  cluster.image.unknown: 镜像名或标签不存在
  cluster.image.unknown_or_denied: 仓库不存在，或需要凭据
  cluster.image.unreachable: 连不上镜像仓库
  cluster.image.denied: 镜像仓库拒绝拉取
  cluster.image.no_secret: "镜像仓库拒绝拉取，且拉取凭据 {name} 不存在"
  cluster.image.limited: 镜像仓库对拉取限流
  cluster.image.unexplained: kubelet 一直在退避重试
  cluster.image.mend: "改用存在的镜像：{command}"
  cluster.image.unreachable.mend: "打通节点到镜像仓库的网络；如果是仓库地址写错了，请修正：{command}"
  cluster.image.denied.mend: "在 imagePullSecrets 中配置有效的拉取凭据：{command}"
  cluster.sandbox: "Pod 沙箱创建失败：“{text:quoted}”"
  cluster.sandbox.mend: "修复所在节点的容器运行时或网络插件：{command}"
  cluster.cannot_start: "容器无法启动：“{text:quoted}”"
  cluster.cannot_start.mend: "修正容器的启动命令、挂载或安全上下文：{command}"

  # Running
  cluster.oom: "容器 {container} 因达到内存上限 {limit} 被杀掉"
  cluster.oom.unlimited: "容器 {container} 内存不足，且它自己没有设置上限"
  cluster.oom.mend: "撤回导致内存增长的改动，或调高上限：{command}"
  cluster.crash: "容器 {container} 退出，退出码 {code}（已重启 {restarts} 次）"
  cluster.crash.quoted: "{crash}：“{line:quoted}”"
  cluster.crash.logged: "退出前打印了“{line:quoted}”"
  cluster.crash.mend: "根据上一次退出前的日志修复问题：{command}"
  cluster.init_waits: "初始化容器 {container} 一直没有结束"
  cluster.init_waits.mend: "补齐初始化容器在等待的依赖：{command}"
  cluster.probe: "{kind} 探针失败：{why}"
  cluster.probe.port: "探测的是端口 {port}，而容器监听的是 {ports:listed}"
  cluster.probe.protocol: "探针使用 {action}，而端口 {port} 不支持"
  cluster.probe.path: "容器不提供路径 {path}"
  cluster.probe.command: 镜像中没有探针要执行的命令
  cluster.probe.timing: "留给程序的时间太短（初始延迟 {delay} 秒，超时 {timeout} 秒，每 {period} 秒一次，最多 {failures} 次）"
  cluster.probe.unexplained: 容器在运行，但未就绪
  cluster.probe.mend: "修正容器 {container} 的 {kind} 探针：{command}"
  cluster.probe.unwell.mend: "查明程序为什么不响应探针，日志里应该有线索：{command}"
  cluster.storage.mend: "调高本地存储上限，或减少写入：{command}"

  # Workloads
  cluster.stuck: 滚动更新已超过期限
  cluster.not_ready: Pod 一直未就绪
  cluster.no_pods: Pod 数量少于期望值
  cluster.paused: 发布已暂停，最新的配置没有生效
  cluster.paused.state: "Deployment {name} 已暂停，仍有 Pod 不是最新配置"
  cluster.paused.mend: "继续发布：{command}"
  cluster.doubt.paused: "{entity} 的发布可能是有人特意暂停的。"
  cluster.stuck.mend: "回滚到上一个版本：{command}"
  cluster.zero: 副本数为 0
  cluster.zero.called: "副本数为 0，但{callers:listed}仍在调用它"
  cluster.zero.state: "{kind} {name} 的 spec.replicas 为 0"
  cluster.zero.metric: "{name:series} 在 {onset:interval} 从 {before} 降到 0"
  cluster.zero.mend: "重新扩容：{command}"
  cluster.job: "Job 失败（{reason}）：{why}"
  cluster.job.failed: "Job {name} 失败：{text:quoted}"
  cluster.job.waits: "{kind} {name} 一直没有完成：{text:quoted}"
  cluster.job.mend: "根据日志修复问题后重新运行：{command}"
  cluster.autoscaler: "HPA {name} 需要的副本数超过了上限 {most}"
  cluster.autoscaler.state: "HorizontalPodAutoscaler {name} 受到限制：{text:quoted}"
  cluster.autoscaler.mend: "如果这些负载是正常的，调高副本数上限：{command}"

  # Nodes
  cluster.evicted: "Pod 被节点 {node} 驱逐"
  cluster.stranded: "Pod 所在的节点 {node} 未就绪"
  cluster.node: "状态为 {what}"
  cluster.node.harms: "上报 {what}，导致{victims:listed}的 Pod 不可用"
  cluster.node.state: "节点 {name} 上报 {what}：{text:quoted}"
  cluster.node.victims: "{victims:listed}的 Pod 只在 {name} 上异常，其他节点正常"
  cluster.node.mend: "检查该节点的 kubelet、容器运行时、磁盘和内存；同时先迁走上面的 Pod：{command}"

  # Services, addresses and policies
  cluster.service.state: "Service {name}：{what}"
  cluster.selects_none: "选择器 {selector} 匹配不到任何 Pod"
  cluster.selects_none.mend: "部署它对应的工作负载，或修正选择器：{command}"
  cluster.selects_other: "选择器 {selector} 匹配不到任何 Pod；{workload} 的 Pod 标签是 {labels}"
  cluster.selects_other.mend: "修正选择器：{command}"
  cluster.target_port: "端口 {port} 转发到目标端口 {target}，而 Pod 监听的是 {ports:listed}"
  cluster.protocol: "端口 {port} 的协议是 {protocol}，而 Pod 使用的是 {right}"
  cluster.port.mend: "把 {field} 改为 {value}：{command}"
  cluster.service_port: "它暴露的端口是 {ports:listed}，而{callers:listed}调用的是 {port}"
  cluster.service_port.mend: "重新暴露端口 {port}：{command}"
  cluster.no_service: "Service {name} 不存在，但{callers:listed}在调用这个地址"
  cluster.no_service.alone: "没有 Service 指向它的端口 {ports:listed}，而其他有端口的工作负载都有"
  cluster.no_service.mend: "重新应用它的 Service，或新建一个：{command}"
  cluster.address: "{place} 的值是 {address}，没有对应的 Service"
  cluster.address.meant: "{what}；存在的是 {right}"
  cluster.address.outside: "{place} 从 Service {before} 改成了 {address}，后者不是任何 Service"
  cluster.address.port: "{place} 的值是 {address}，而 Service {name} 暴露的端口是 {ports:listed}"
  cluster.address.state: "{kind} {name}：{what}"
  cluster.address.mend: "把 {place} 改为 {right}：{command}"
  cluster.address.find: "创建该 Service，或把 {place} 指向已有的 Service：{command}"
  cluster.policy.in: "NetworkPolicy {name} 不允许来自{others:listed}的入站调用"
  cluster.policy.out: "NetworkPolicy {name} 不允许发往{others:listed}的出站调用"
  cluster.policy.all: "NetworkPolicy {name} 不允许任何入站调用"
  cluster.policy.mend: "放行这部分流量：{command}"

  # Harm, health and background
  cluster.harm.outage: 服务不可用
  cluster.harm.unreachable: 调用不通
  cluster.harm.rollout: 滚动更新卡住，旧 Pod 仍在提供服务
  cluster.harm.partial: 部分 Pod 不可用
  cluster.harm.flapping: 仍在提供服务，但不稳定
  cluster.harm.job: 任务没有完成
  cluster.harm.needs: "它依赖 {entity}"
  cluster.harm.needs.state: "{subject} 依赖的 {entity} 有异常：{what}"
  cluster.healthy: "{count} 个工作负载的 Pod 均已就绪，近期也没有故障；不过集群状态反映不了延迟和错误"
  cluster.aside.old: "{what}；这种情况已持续 {age:duration}，属于历史遗留问题"
  cluster.aside.unused: "{what}；没有迹象表明这有影响"
  cluster.aside.unrelated: "{what}；没有迹象表明这与症状有关"
  cluster.unread: "没有从集群读到以下类型的对象，因此对它们一无所知：{kinds}。"
  cluster.verify.rollout: "`{command}` 执行成功"
  cluster.verify.shown: "`{command}` 显示已就绪或已完成"
  cluster.verify.service: "对 {name} 的调用能连通"
  cluster.verify.calls: "{entity} 发出的调用能连通"

  # What keeps a cause from being confirmed, and how to settle it
  cluster.doubt.no_event: 只有对象状态能看出问题，没有事件佐证；事件只保留一小时。
  cluster.doubt.no_witness: 只有对象状态能看出问题，日志和指标中都没有看到失败的调用。
  cluster.doubt.no_witness.next: "通过 --logs 补充调用方的日志，或实际调用一次；相关配置见 `{command}`"
  cluster.doubt.scheduler: 看不出为什么没有调度器处理这个 Pod。
  cluster.doubt.sandbox: 问题可能出在节点上，而不是工作负载本身。
  cluster.doubt.probe: "{entity} 的探针可能没有配错，而是程序本身有问题，原因从集群状态看不出来。"
  cluster.doubt.waits: "{entity} 可能在等待别的依赖，而集群状态没有显示那里有故障。"
  cluster.doubt.recovered: "{entity} 现在已就绪，可能不会再重启了。"
  cluster.doubt.unexposed: "已读取的数据中没有谁调用 {entity}，它可能本来就不需要 Service。"
  cluster.doubt.never_ran: "{entity} 从部署起就一直失败，未必是这次故障的原因。"
  cluster.doubt.quota: 没有任何消息表明它是被配额拒绝的。
  cluster.doubt.unexplained: "状态和事件都没有说明 {entity} 卡在哪里。"
  cluster.doubt.callers: "已读取的数据中没有谁调用 {entity}，它可能是特意停掉的。"
  cluster.doubt.callers.next: 通过 --logs 补充可能的调用方的日志，或通过 --topology 提供调用关系
  cluster.doubt.load: "从状态看不出 {entity} 的负载为什么这么高，也看不出是否造成了影响。"
  cluster.doubt.load.next: 通过 --prometheus 或 --metrics 补充它的延迟和流量指标
  cluster.doubt.idle_node: "没有看到任何工作负载受 {entity} 影响。"
  cluster.doubt.node: "没有看到节点 {entity} 自己上报异常。"
  cluster.doubt.service: "Service {name} 可能没人使用，或者它的 Pod 监听了未声明的端口。"
  cluster.doubt.service.next: "从另一个 Pod 调用一次 {name}，并查看 `{command}`"
  cluster.doubt.address: "{entity} 可能并没有用到 {place}。"
  cluster.doubt.address.next: "在 `{command}` 的输出中查找 {host}"
  cluster.doubt.policy: "{name} 是否生效取决于网络插件，而且没有看到失败的调用。"
  cluster.doubt.policy.next: 从调用方的 Pod 实际调用一次，或通过 --logs 补充它的日志
  cluster.doubt.unreached: "已读取的数据没有表明 {subject} 依赖 {entity}。"
  cluster.doubt.unreached.next: "通过 --topology 说明谁调用 {entity}，或通过 --logs 补充调用方的日志"
  cluster.doubt.serves: "{entity} 仍有 Pod 在提供服务，{subject} 的问题未必由它引起。"
  cluster.doubt.measure: "通过 --prometheus、--metrics 或 --logs 补充 {entity} 的延迟和错误数据"
  cluster.doubt.untied: "{subject} 的报错和指标都没有指向 {entity}。"
  cluster.doubt.untied.next: "通过 --logs 补充 {subject} 的日志"
  cluster.doubt.untimely: "{entity} 的异常与症状不是同时开始的。"
  cluster.doubt.unfelt: "{subject} 的指标没有显示受到影响。"
  cluster.doubt.rival: "{entity} 也有故障：{what}。"
  cluster.doubt.rival.next: "通过 --entity 指定受影响的对象，并查看 `{command}`"
  cluster.doubt.unread: "{entity} 可能依赖的对象没有全部读到。"
  cluster.doubt.unread.next: 一次性读取集群的工作负载、Pod、Service 和事件
  cluster.doubt.no_workloads: 从已读取的对象看不出工作负载是否在运行。
  cluster.doubt.stale: "集群状态采集于 {taken:dated}，不是故障发生的时间。"
  cluster.doubt.stale.next: 改用故障期间的快照，或补充当时的指标和日志
  cluster.doubt.starting: "{entities:listed}还没有就绪的 Pod，但也没有看到异常。"
  cluster.doubt.starting.next: "两分钟后重新诊断，或持续观察 `{command}`"
  cluster.doubt.unseen: "{count} 个工作负载的 Pod 均已就绪，但集群状态反映不了延迟和错误。"
