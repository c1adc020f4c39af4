version: 1
name: silent_loss
title: silent packet loss
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
