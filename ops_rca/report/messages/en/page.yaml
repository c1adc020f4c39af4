version: 1
messages:
  bearing.supports: supports
  bearing.rules_out: rules out
  bearing.undecided: undecided
