"""What the two single-file Django services share."""

import os
from pathlib import Path

from django.conf import settings
from django.core.wsgi import get_wsgi_application

# Read by each new worker, so that a graceful reload picks up a release or a setting.
ENV = dict(line.split("=", 1) for line in Path(os.environ["ENV_FILE"]).read_text().splitlines())


def create(urls, **extra):
    settings.configure(
        ROOT_URLCONF=urls,
        SECRET_KEY="unused",
        ALLOWED_HOSTS=["*"],
        INSTALLED_APPS=["django_prometheus"],
        MIDDLEWARE=[
            "django_prometheus.middleware.PrometheusBeforeMiddleware",
            "django_prometheus.middleware.PrometheusAfterMiddleware",
        ],
        PROMETHEUS_EXPORT_MIGRATIONS=False,
        PROMETHEUS_LATENCY_BUCKETS=(0.01, 0.025, 0.1, 0.25, 1, 2.5, float("inf")),
        TIME_ZONE="UTC",
        LOGGING={
            "version": 1,
            "disable_existing_loggers": False,
            "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
            "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
            "root": {"handlers": ["console"], "level": "INFO"},
        },
        **extra,
    )
    return get_wsgi_application()
