"""Logs from Elasticsearch and OpenSearch."""
