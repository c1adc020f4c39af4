// Shipments prices and books parcels, and asks for their labels.
//
//go:debug httpmuxgo121=0
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand"
	"net/http"
	"os"
	"slices"

	"parcels/platform"
	"parcels/store"
)

type api struct {
	store  store.Store
	rates  platform.Client
	labels *publisher
}

func (a api) price(ctx context.Context, parcel store.Shipment) (int, error) {
	days := 1
	if os.Getenv("FEATURE_FLEXIBLE_PICKUP") == "true" {
		days = 14
	}
	prices, failures := make([]int, days), make(chan error, days)
	for day := 0; day < days; day++ {
		go func(day int) {
			path := fmt.Sprintf("/quote?postcode=%s&grams=%d&day=%d", parcel.Postcode, parcel.Grams, day)
			failures <- a.rates.Get(ctx, path, &prices[day])
		}(day)
	}
	for day := 0; day < days; day++ {
		if err := <-failures; err != nil {
			return 0, err
		}
	}
	return slices.Min(prices), nil
}

func (a api) pricedParcel(w http.ResponseWriter, r *http.Request) (parcel store.Shipment, ok bool) {
	err := json.NewDecoder(r.Body).Decode(&parcel)
	if err != nil || len(parcel.Postcode) != 5 {
		slog.Warn("rejected parcel", "reason", "invalid postcode", "postcode", parcel.Postcode)
		platform.Reply(w, http.StatusUnprocessableEntity, "invalid postcode")
		return parcel, false
	}
	if parcel.Cents, err = a.price(r.Context(), parcel); err != nil {
		platform.Fail(w, http.StatusBadGateway, "could not price parcel", err)
	}
	return parcel, err == nil
}

func (a api) quote(w http.ResponseWriter, r *http.Request) {
	if parcel, ok := a.pricedParcel(w, r); ok {
		platform.Reply(w, http.StatusOK, map[string]int{"cents": parcel.Cents})
	}
}

func (a api) create(w http.ResponseWriter, r *http.Request) {
	parcel, ok := a.pricedParcel(w, r)
	if !ok {
		return
	}
	parcel.ID, parcel.Status = fmt.Sprintf("PX%07d", rand.Intn(1e7)), "booked"
	if err := a.store.Put(r.Context(), parcel); err != nil {
		platform.Fail(w, http.StatusInternalServerError, "could not save shipment", err)
		return
	}
	if err := a.labels.publish(r.Context(), parcel); err != nil {
		platform.Fail(w, http.StatusInternalServerError, "could not request label", err)
		return
	}
	slog.Info("shipment booked", "id", parcel.ID)
	platform.Reply(w, http.StatusCreated, parcel)
}

func (a api) show(w http.ResponseWriter, r *http.Request) {
	switch parcel, err := a.store.Get(r.Context(), r.PathValue("id")); {
	case errors.Is(err, store.ErrNotFound):
		http.NotFound(w, r)
	case err != nil:
		platform.Fail(w, http.StatusInternalServerError, "could not load shipment", err)
	default:
		platform.Reply(w, http.StatusOK, parcel)
	}
}

func main() {
	platform.Init()
	client := &http.Client{Timeout: platform.Duration("RATES_TIMEOUT")}
	a := api{store.Open(), platform.Client{Name: "rates", Base: os.Getenv("RATES_URL"), HTTP: client}, &publisher{}}
	platform.Handle("POST /v1/quotes", a.quote)
	platform.Handle("POST /v1/shipments", a.create)
	platform.Handle("GET /v1/shipments/{id}", a.show)
	platform.Serve()
}
