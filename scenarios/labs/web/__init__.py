"""A small web shop on one host, its monitoring, and the faults that it suffers one after another.

The services are Flask under gunicorn. They call one another at 127.0.0.1:PORT, and have no metrics of those calls.
Prometheus scrapes every 5 s and adds only `job` and `instance`. Logs are the programs' own lines in Filebeat's ECS
layout, with made-up `cloud.*` values. nginx and the third party send no spans, and a killed service loses its last 5 s.
catalog and orders have one replica each, so deploying or repairing one refuses requests for a few seconds.
"""
