"""Turn the reasoning's codes and values into a report. Every sentence comes from a message catalogue."""
