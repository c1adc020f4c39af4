"""The service: HTTP API, alerts, chat bots, MCP and durable workers."""
