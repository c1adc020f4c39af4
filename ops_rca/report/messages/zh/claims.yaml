# The answer to somebody's claim, and the review of a fix.
version: 1
messages:
  # How a claim was read
  claim.cause_is: "原因是{what}"
  claim.cause_is_not: "原因不是{what}"
  claim.shows_as: "表现为{what}"
  claim.not_so: "不存在{what}"
  claim.nothing_wrong: "{what}没有问题"
  claim.led_to: "{cause}；并导致{effects}"
  claim.kind: "{kind:phrase}（{entities}）"
  claim.none_found: 未找到
  claim.anywhere: 任一对象
  claim.and: 和
  claim.and_also: ；并且
  claim.or_else: ；或者
  claim.not_read: 没有可以核对的内容
  claim.by_model: "{reading}（由模型解读）"

  # The answer
  claim.sentence: "{text}。"
  claim.two: "{one}。{other}"
  claim.also: "另外，{what}"
  claim.at: "在 {entity} 上，{what}"
  claim.unmapped: 无法把这个说法对应到任何检查项
  claim.stranger: "数据中没有名为“{name}”的对象"
  claim.no_such_kind: "数据中没有识别出{kind:phrase}"
  claim.not_all_seen: 已观测到的部分没有这种迹象，但还有观测不到的部分
  claim.confirmed: "诊断证实了这一点：{fault}"
  claim.one_source: "数据显示存在{fault}，也没有其他可疑原因；但只有一类数据源佐证，尚不能确认"
  claim.unmeasured: "{entity} 上没有能衡量这一点的数据"
  claim.effect: "{what}；但这是{fault}造成的"
  claim.off_path: "{entity} 上确有此事，但{why}"
  claim.leads_nowhere: "{what}，但这不会导致该症状"
  claim.not_shown: "{what}，但没有证据表明它就是根因"
  claim.affected: "{entity} 确实受到影响，但这是{fault}造成的"
  claim.partly_seen: "{entity} 的监控数据不全"
  claim.unseen: "{entity} 没有监控数据"
  claim.no_device: 数据中没有网络设备
  claim.steady: "{entities:listed}的各项指标都没有偏离基线"
  claim.set_off: "{change:edits}引发了{fault}，这正是已确认的根因"
  claim.no_records: 变更记录缺失或不完整
  claim.no_change: 没有任何变更记录
  claim.no_change_at: "{entities:listed}没有变更记录"
  claim.change: "{entity} 在{change:edits}"
  claim.untied: "{change}，无论内容还是效果都与症状无关联"
  claim.change_not_shown: "没有证据表明{change}就是根因"
  claim.did_not_lead: "{cause}；但它并未导致所说的后果：{why}"
  claim.may_not_lead: "{cause}；但没有证据表明它导致了所说的后果：{why}"
  claim.no_harm_traced: "没有发现影响传导到{entities:listed}"
  claim.diagnosis.confirmed: "已确认的根因是{causes}"
  claim.diagnosis.suspected: "诊断怀疑是{causes}，但无法确认"
  claim.diagnosis.unknown: 根因未知
  claim.diagnosis.no_incident: "数据中没有故障迹象：{headline}"
  claim.how_to_ask: 这个说法没有提到可以核对的故障类型、现象或对象。
  claim.how_to_ask.next: 请说明哪里出了什么问题，例如“数据库连接池满了”或“是 checkout 的发布导致的”。
  claim.undecided: "{entity} 的数据不足以判断这个说法。"
  claim.undecided.next: "直接查看 {entity}，或补充能反映这一点的指标、日志或变更记录。"

  # The review of a fix
  fix.cosmetic: 只改了措辞或排版
  fix.alert: 改的是告警，解决不了问题；改后告警是否还会触发无法判断
  fix.quietens: 告警会更晚触发或不再触发，系统行为没有任何变化
  fix.sharpens: 告警会更早触发，系统行为没有任何变化
  fix.no_incident: 数据中没有需要修复的故障
  fix.no_cause: 根因未知，无法证明任何改动针对根因
  fix.suspected: "根因只是疑似；如果怀疑属实：{reason}"
  fix.wrong_way: "方向改反了：要解决{fault}，应当{needed}"
  fix.no_direction: "从 diff 看不出 {key} 是调大还是调小"
  fix.no_bearing: "{setting}配置与{fault}无关"
  fix.no_rule: "现有规则无法判断这处改动对{fault}有何作用"
  fix.clients_pool: 客户端连接池
  fix.victim: "改的是{place}，而它只是受{fault}牵连；现有规则无法判断改后的效果"
  fix.elsewhere: "改的是{place}，而根因是{fault}"
  fix.trigger: "{change:change}（它引发了{fault}）"
  fix.undoes: "撤销了{trigger}对 {key} 的修改{proviso}"
  fix.further: "方向改反了：正是{trigger}把 {key} 从 {was} 改成了 {now}"
  fix.not_restored: "没有把 {key} 恢复到{trigger}之前的 {was}"
  fix.part_way: "，不过没有完全恢复到 {was}"
  fix.turns_back: "把{trigger}改动的 {key} 往回调了{extent}{proviso}"
  fix.recreates: "撤销了 `{statement}`，正是它引发了{fault}{proviso}"
  fix.rolls_back: "回滚了 {version}，正是该版本引发了{fault}"
  fix.waits_longer: "只是让调用方等连接等得更久，{fault}依然存在"
  fix.other_rule: "这不是引发{fault}的那处{role:phrase}改动；请确认两者覆盖的是同一批流量"
  fix.remedy: "{move}可以解决{fault}{proviso}"
  fix.breaks_loop: "触发因素已经消失，这处改动能打断 {entity} 仍在持续的重试"
  fix.masks: "{move}或许能缓解症状，但{fault}依然存在"
  fix.masks_at: "在{place}上{move}或许能缓解症状，但{fault}依然存在"
  fix.proviso: "；diff 没有写明作用对象，请应用到 {entity}"
  fix.adding: "添加{rule}"
  fix.lifting: "撤销{rule}"
  fix.discard_route: 黑洞路由
  fix.higher: "调高{setting}配置"
  fix.lower: "调低{setting}配置"
