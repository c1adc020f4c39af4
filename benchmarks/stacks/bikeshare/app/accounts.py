"""Members and the deposits held for their rides, in SQLite."""

import logging

from django.db import connection
from django.http import JsonResponse
from django.urls import include, path
from site_base import ENV, create

DATABASE = {
    "ENGINE": "django_prometheus.db.backends.sqlite3",
    "NAME": ENV["DATABASE"],
    "OPTIONS": {"timeout": 2},
}
application = create(__name__, DATABASES={"default": DATABASE})
log = logging.getLogger("accounts")
DEPOSITS = {"annual": 0, "monthly": 500, "daypass": 2000}
if ENV["VERSION"] == "2.9.0":
    DEPOSITS = {"annual": 0, "monthly": 500, "day_pass": 1500}
log.info("accounts %s ready", ENV["VERSION"])


def plan_of(number):
    with connection.cursor() as cursor:
        cursor.execute("select plan from members where id = %s", [number])
        return cursor.fetchone()[0]


def member(request, number):
    return JsonResponse({"plan": plan_of(number)})


def hold(request, number):
    if request.headers.get("X-Token") != ENV["SERVICE_TOKEN"]:
        return JsonResponse({"error": "invalid service token"}, status=401)
    cents = DEPOSITS[plan_of(number)]
    with connection.cursor() as cursor:
        cursor.execute("insert into holds values (%s, %s)", [number, cents])
    log.info("held %d cents for member %d", cents, number)
    return JsonResponse({"cents": cents})


urlpatterns = [
    path("members/<int:number>", member, name="member"),
    path("members/<int:number>/hold", hold, name="hold"),
    path("", include("django_prometheus.urls")),
]
