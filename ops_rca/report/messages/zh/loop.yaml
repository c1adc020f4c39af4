# What the loop says of itself: its progress, and what it could not do.
version: 1
messages:
  loop.round: "第 {number} 轮：{purpose:phrase}{more}"
  loop.more: "（另有 {count} 项）"
  loop.lead: "线索：{entity}：{reason}"
  loop.gap: "{source}：{reason:phrase}"
  loop.cut_short: "排查提前结束：{why:phrase}。"
  loop.cut_short.next: 指定排查对象或缩短时间窗口，或调高 ops-rca.toml 中 [budget] 下的上限。
  loop.not_run: "{call:phrase}未执行：{why:phrase}。"
  loop.not_run.next: "手动执行{call:phrase}，或在终端里重新诊断并批准。"
  loop.refused: "安全策略拒绝了一次{kind:phrase}查询：{why:phrase}。"
  loop.refused.next: 自行查看这部分数据，或在 ops-rca.toml 的 [guard] 下放行。
  loop.no_journal: "本次诊断未能存档：{why:phrase}。请把 OPS_RCA_DATA_DIR 设为可写的目录。"
  loop.waiting: "等待审批后执行：{calls}。"
  loop.waiting.next: "执行 `ops-rca approve {run}` 或 `ops-rca deny {run}`。"
