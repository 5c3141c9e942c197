"""The log: event types, the schema, and all reads and writes."""
