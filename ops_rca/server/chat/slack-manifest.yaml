# Paste this at https://api.slack.com/apps under "Create New App", "From a manifest".
# It is set up for Socket Mode. For HTTP callbacks, turn that off and fill in the two addresses.
display_information:
  name: ops-rca
  description: Finds the cause of an incident with a checked evidence chain, or says what to measure next.
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: ops-rca
    always_online: true
  slash_commands:
    - command: /rca
      description: Diagnose an incident
      usage_hint: why is order-sync slow since 14:00
      should_escape: false
      # url: https://rca.example.com/slack/events
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - chat:write
      - commands
      # To hear follow-ups in its threads, and to see whether a post arrived before sending it again.
      - channels:history
      - groups:history
      - im:history
settings:
  socket_mode_enabled: true
  event_subscriptions:
    # request_url: https://rca.example.com/slack/events
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.im
