// Tracking tells recipients where a parcel is.
//
//go:debug httpmuxgo121=0
package main

import (
	"errors"
	"log/slog"
	"net/http"

	"parcels/platform"
	"parcels/store"
)

func summary(parcel store.Shipment) map[string]string {
	view := map[string]string{"id": parcel.ID, "status": parcel.Status}
	return view
}

func main() {
	platform.Init()
	shipments := store.Open()
	platform.Handle("GET /v1/track/{id}", func(w http.ResponseWriter, r *http.Request) {
		switch parcel, err := shipments.Get(r.Context(), r.PathValue("id")); {
		case errors.Is(err, store.ErrNotFound):
			slog.Warn("unknown tracking number", "id", r.PathValue("id"))
			http.NotFound(w, r)
		case err != nil:
			platform.Fail(w, http.StatusInternalServerError, "lookup failed", err)
		default:
			platform.Reply(w, http.StatusOK, summary(parcel))
		}
	})
	platform.Serve()
}
