version: 1
messages:
  # Chat
  service.chat.on_it: 收到，马上排查。如果没有出现话题，请先邀请我加入本频道。
  service.chat.looking: 正在排查 {scope}。
  service.chat.checking: 正在核对：{scope}。
  service.chat.assumed_window: 你没有指定时间。如需修改，请回复时间，例如“从14:00开始”。
  service.chat.asked: '{person} 提问：{text}'
  service.chat.which_entity: 你指的是哪一个？请回复序号或名称。
  service.chat.which_symptom: 没有识别出排查对象。以下几个受影响最明显，请回复序号或名称。
  service.chat.no_symptom: 没有识别出排查对象，也没有明显异常的对象。要排查哪一个？
  service.chat.which_time: “{words}”不够具体。从什么时候开始？例如“昨天下午3点”或“40分钟前”。
  service.chat.after_the_data: '{start} 之后没有数据'
  service.chat.noted: 已记为人工陈述：仅作线索，不是证据。
  service.chat.not_finished: 排查还没有结束，请稍后再问。
  service.chat.still_open: '{entity} 尚未排除'
  service.chat.is_cause: '{entity} 就是已确认的根因'
  service.chat.why_not: 为什么不是 {entity}
  service.chat.failed: 没有结果：{reason}
  service.chat.approval: 需要审批
  service.chat.how_to_approve: 审批人可回复“批准”或“拒绝”。
  service.chat.approved: '{person} 已批准，继续排查。'
  service.chat.denied: '{person} 已拒绝，跳过该调用继续排查。'
  service.chat.not_approver: 只有配置的审批人可以决定。
  service.chat.nothing_paused: 这里没有等待审批的调用。
  service.chat.too_fast: 一分钟内消息太多，请稍后再试。
  service.chat.help: 可以这样问：“下单从14:00开始好慢”。之后在话题中追问：“是连接池吗？”“为什么不是数据库？”“再查一次”“我们02:10发布过”。

  # Alerts
  service.alerts.count: 本次故障共 {count} 条告警
  service.alerts.joined: 以下告警似乎也属于本次故障。如有无关的，请按名称提问。
  service.alerts.resolved: 本次故障的告警已全部恢复。
  service.alerts.capped: 同时发生的故障太多，以下及类似告警不再自动排查。请按名称提问。
  service.alerts.incident_capped: 同时发生的故障太多，本事件没有自动排查，需要时请手动发起。
  service.alerts.cap: 数据源 {source} 已达到排查次数上限（每 10 分钟 {count} 次）。
  service.alerts.earlier_cap: 数据源 {source} 已达到每 10 分钟的排查次数上限。
  service.alerts.about_the_cap: 该上限用于防止告警风暴压垮监控后端，可通过 [server.alerts] 中的 diagnoses_per_10_minutes 调整。
  service.alerts.title: 未排查的告警（{count} 条）
  service.alerts.open_list: 查看全部未排查的告警
  service.alerts.firing: '{start} 触发，尚未恢复'
  service.alerts.ended: '{start} 触发，{end} 恢复'
  service.alerts.origin: 查看告警
  service.alerts.diagnose: 立即排查

  # Runs
  service.untitled: 排查数据源 {source}
  service.untitled_review: 评审数据源 {source} 的变更
  service.start_after_end: 开始时间必须早于结束时间，且不能晚于现在
  service.busy: 已有 {count} 个任务在排队，请稍后再试
  service.run.cut_off: 任务已中断 {count} 次，可能是工作进程内存不足
  service.run.internal_error: 内部错误（{name}），详情见工作进程的日志
  service.run.reloads: 本页会自动刷新，直到得出结果。
  service.run.progress: 进度
  service.kind.diagnosis: 故障排查
  service.kind.verification: 结论核对
  service.kind.review: 变更评审
  service.outcome.undecided: 无法判断
  service.outcome.reviewed: 已评审
  service.outcome.queued: 排队中
  service.outcome.running: 排查中
  service.outcome.paused: 等待群内审批
  service.outcome.failed: 失败

  # The list of runs
  service.runs.title: 排查记录
  service.runs.newest: 最近的记录
  service.runs.found: 符合条件的记录
  service.runs.search: 搜索
  service.runs.search_hint: 问题、对象、根因或告警
  service.runs.none: 还没有记录。可以在上方或群里提问，也可以接入告警。
  service.runs.none_found: 没有符合条件的记录。
  service.older: 更早
  service.zone: 时区：{zone}
  service.all_runs: 全部记录
  service.filter.title: 筛选
  service.filter.outcome: 结果
  service.filter.kind: 类型
  service.filter.source: 数据源
  service.filter.feedback: 反馈
  service.filter.first_day: 起始日期
  service.filter.last_day: 截止日期
  service.filter.any: 不限
  service.filter.apply: 应用
  service.filter.clear: 清除条件
  service.ask.title: 发起排查
  service.ask.text: 出了什么问题？
  service.ask.example: checkout 从14:00起变慢
  service.ask.send: 开始排查
  service.ask.more: 对象、时间和数据源
  service.ask.entity: 出现症状的对象
  service.ask.start: 发现时间
  service.ask.start_example: 40分钟前
  service.ask.end: 结束时间
  service.ask.end_example: 现在
  service.ask.source: 数据源及其时区
  service.ask.notify: 同时把结果发到告警群

  # On a run's page
  service.again: 再查一次
  service.retry: 重试
  service.earlier: 上一次的报告
  service.now.title: 当前状况
  service.now.checked: 复查结果
  service.now.recording: 该数据源是历史数据，无法反映当前状况。
  service.now.findings: 复查了哪些现象
  service.feedback.right: 正确
  service.feedback.wrong: 有误
  service.feedback.entity: 真正出问题的对象（不清楚可留空）
  service.feedback.nothing_wrong: 其实没有故障
  service.feedback.note: 备注
  service.feedback.send: 标记为有误
  service.feedback.real_cause: 真正的根因是 {entity}。
  service.feedback.saved: 已保存为回归用例：{folder}
  service.feedback.not_saved: 未能保存回归用例：{reason}
  service.feedback.no_cause: 这条反馈没有给出可供验证的答案，因此不保存回归用例。
  service.feedback.no_journal: 本机上没有这次排查的过程记录，因此不保存回归用例。
  service.feedback.no_report: 只有已完成的故障排查才能标记为正确或有误。
  service.feedback.contradiction: “出问题的对象”和“其实没有故障”只能选其一，请返回修改。
  service.marked.right: 已标记为正确
  service.marked.wrong: 已标记为有误
  service.marked.none: 尚无反馈
  service.link.share: 分享
  service.link.about: 在 {until}（{zone}）之前，任何人都可以通过此链接查看本页，但看不到其他内容。
  service.link.revoke: 撤销此链接
  service.link.revoked: 旧链接已失效，下面是新链接。
  service.link.read_only: 此链接为只读。
  service.link.sign_in: 登录后可复查或反馈。

  # Refusals
  service.link.dead: 链接已失效
  service.link.why_dead: 链接可能已被撤销、已经过期（记录保留 {days} 天），或者复制得不完整。请向发送者索取新链接。
  service.sign_in.title: 请登录
  service.sign_in.how: 请刷新本页，用户名任意填写，密码填本服务的 API 令牌。如果你是通过报告链接打开的，链接末尾可能被截断了。
  service.problem.title: 操作未成功
  service.problem.to_the_list: 前往排查记录（需要 API 令牌）
  service.problem.no_page: 页面不存在。如果这是某次排查的页面，该记录可能已过期删除。
  service.problem.database: 服务无法使用数据库，可能是连接不上、空间已满或处于只读状态
  service.problem.foreign_form: 该表单并非来自本服务的页面，或者页面已过期。没有做任何更改，请重新打开页面。
  service.problem.too_large: 请求内容超过了 {count} 字节
  service.problem.too_often: 请求过于频繁，每分钟最多 {count} 次
  service.problem.field: '{name} 填写有误（{reason}）'
