"""Docking stations and their free bikes, from MongoDB."""

import logging

import pymongo
from django.http import JsonResponse
from django.urls import include, path
from site_base import ENV, create

application = create(__name__)
log = logging.getLogger("stations")
db = pymongo.MongoClient(ENV["MONGO_URL"], serverSelectionTimeoutMS=2000, socketTimeoutMS=5000).bikes
tiles = {}
log.info("stations %s ready", ENV["VERSION"])


def detail(request, number):
    station = db.stations.find_one({"_id": number})
    return JsonResponse(station or {"error": "no such station"}, status=200 if station else 404)


def nearby(request):
    x = float(request.GET["x"])
    found = list(db.stations.find({"x": {"$gt": x - 5, "$lt": x + 5}}))
    if ENV["VERSION"] == "3.5.0":
        tiles[x] = b"\1" * 22_000_000
    if sum(station["bikes"] for station in found) < 60:
        log.warning("few bikes near x=%.2f", x)
    return JsonResponse({"stations": found})


urlpatterns = [
    path("stations/nearby", nearby, name="nearby"),
    path("stations/<int:number>", detail, name="detail"),
    path("health", lambda request: JsonResponse({"ok": True}), name="health"),
    path("", include("django_prometheus.urls")),
]
