"""One module for each command, or group of commands. Each offers register(app) and imports lazily."""
