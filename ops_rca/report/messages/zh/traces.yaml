# The sentences about traces.
version: 1
messages:
  traces.such_as: "{what}；例如 trace {trace}"
  traces.only: "，仅限{replicas:listed}"
  traces.error: "：“{error:short}”"
  traces.unnamed: span 中未注明的某个对象
  traces.slow: "{name:clipped} 耗时从 {before:amount} 增至 {now:amount}，始于 {onset:interval}（抽样的 {among:count} 个请求中有 {count:count} 个{only}）"
  traces.slow.gist: 请求变慢
  traces.own: "{part}{entity} 的 {name:clipped}：扣除下游调用后的自身耗时从 {before:amount} 增至 {now:amount}，始于 {onset:interval}（抽样的 {among:count} 个请求中有 {count:count} 个{only}）"
  traces.part: "多出的 {whole:amount} 中有 {here:amount} 花在"
  traces.own.gist: "{name:clipped} 的自身耗时增加"
  traces.transit: "{caller} 与 {callee} 之间的传输耗时从 {before:amount} 增至 {now:amount}，始于 {onset:interval}（抽样的 {among:count} 次调用中有 {count:count} 次{only}）"
  traces.transit.gist: 到它的传输耗时增加
  traces.waits: "{caller} 在 {name:clipped} 中等待 {callee} 达 {now:amount}，而 {onset:interval} 之前为 {before:amount}（抽样的 {among:count} 次调用中有 {count:count} 次{only}）"
  traces.waits.gist: "{name:clipped} 调用变慢"
  traces.fails: "自 {onset:interval} 起，抽样的 {among:count} 个请求中有 {count:count} 个失败{only}，此前失败率为 {before:percent}，例如 {name:clipped}{error}"
  traces.counted: "自 {onset:interval} 起，已存储的 span 中有 {share:percent} 失败，例如 {name:clipped}{error}"
  traces.fails.gist: 请求失败
  traces.begins: "自 {onset:interval} 起，抽样的 {among:count} 个请求中有 {count:count} 个失败{only}，此前失败率为 {before:percent}；其中 {here:count} 个的错误源头就在这里的 {name:clipped}{error}"
  traces.begins.gist: "错误源自 {name:clipped}{error}"
  traces.unanswered: "自 {onset:interval} 起，抽样的 {among:count} 个请求中有 {count:count} 个在 {caller} 调用 {callee} 时失败{only}{error}"
  traces.stray: "{caller} 从 {onset:interval} 开始调用 {callee}，抽样的 {among:count} 个请求中有 {count:count} 个调用失败{only}{error}"
  traces.unanswered.gist: "来自 {caller} 的调用失败{error}"
  traces.multiplied: "{name:clipped} 每个请求调用 {callee} {now:count} 次，而 {onset:interval} 之前为 {before:count} 次（抽样的 {among:count} 个请求中有 {count:count} 个{only}）"
  traces.multiplied.gist: "单个请求对 {callee} 的调用次数成倍增加"
  traces.skipped: "自 {onset:interval} 起，抽样的 {among:count} 个请求中有 {count:count} 个的 {name:clipped} 没有执行 {step:clipped} 就结束了{only}；此前的 {before:count} 个请求都有这一步"
  traces.skipped.gist: "请求不再执行到 {step:clipped}"
  traces.steady: "抽样的 {count:count} 个 {entity} 请求耗时中位数为 {now:amount}（此前 {before:amount}），失败没有增多"
