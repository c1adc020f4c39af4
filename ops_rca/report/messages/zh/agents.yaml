# The report on a failed agent run.
version: 1
messages:
  agent.no_result.next: 确保每一步都能重新启动，且每个节点只产生一条消息。
  agent.recurs: 每次重跑都失败，说明错误会重现，或者问题出在输入。
  agent.disagree: 各次重跑的结果没有指向同一步。
  agent.disagree.next: 固定各智能体的随机种子、温度和工具返回值，再重新分析。
  agent.unlinked.next: 让智能体用 [step N] 的形式注明来源。
  agent.unproven: 没有重跑结果，也没有影响到最终答案的矛盾，能证明源头就是某一步。
  agent.failure: 任务失败
  agent.step: "第 {step} 步（{owner}）"
  agent.result: "第 {step} 步（{owner} 调用 {tool} 的结果）"
  agent.steps: "第 {steps} 步"
  agent.quote: "[第 {step} 步] {text}"
  agent.sign: "第 {step} 步{what:phrase}"
  agent.headline: "{step}{what}。"
  agent.by_rerun: 是出错的源头：重做这一步后任务成功
  agent.no_source: "无法确定源头在哪一步，建议先看{step}。"
  agent.answer: "最终答案在第 {step} 步"
  agent.corrected: "修正第 {step} 步后，任务成功 {good} 次、失败 {bad} 次"
  agent.again: "从第 {step} 步重跑，任务成功 {good} 次、失败 {bad} 次"
  agent.via.call: "第 {target} 步是第 {source} 步调用的返回"
  agent.via.citation: "第 {target} 步引用了第 {source} 步"
  agent.via.result: "第 {target} 步沿用了第 {source} 步的结果"
  agent.via.omission: "第 {target} 步没有拿到第 {source} 步漏掉的结论"
  agent.via.value: "第 {target} 步的 {value} 取自第 {source} 步"
  agent.quotation: "模型引用的原文确实在第 {step} 步"
  agent.no_sign: "第 {step} 步本身没有出错迹象"
  agent.onward: "之后依次经过第 {steps} 步"
  agent.by_place: 仅因所处位置而列为线索
  agent.cleared: "保留第 {step} 步重跑，任务成功"
  agent.untested: "尚未验证：如果第 {step} 步没有出错，任务是否会成功。"
  agent.untested.next: "修正第 {step} 步后从该步重跑，或在调用 ops_rca.trace 时传入 `rerun`。"
  agent.no_result: "部分重跑没有结果：{why:phrase}。"
  agent.recurs.next: "检查第 {step} 步涉及的任务描述、提示词和工具，修正其中一项后重新分析。"
  agent.unlinked: "没有任何引用、调用或数值把第 {step} 步与第 {answer} 步的答案联系起来。"
  agent.compare: "对比第 {step} 步与重跑时的同一步"
  agent.verify: "从第 {step} 步重跑后任务成功"
  agent.fix.contradiction: 让智能体直接照抄工具返回的数字，并在传给下游前核对
  agent.fix.conflict: 让智能体注明数字来自哪一步，两个数字不一致时停下来
  agent.fix.dropped_finding: 把这项结论列为交接的必填内容，缺失时让下一个智能体停下来
  agent.fix.stale_data: 重新获取数据，并拒绝过旧的结果
  agent.fix.empty_as_fact: 工具没有返回内容时，让智能体重试或如实说明
  agent.fix.miscount: 用代码计数，不要让模型来数
  agent.settle: "修正第 {step} 步后从该步重跑。"
