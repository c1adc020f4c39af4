version: 1
messages:
  bearing.supports: 支持
  bearing.rules_out: 排除
  bearing.undecided: 未定
