// Rates asks the carrier for a price and adds the margin.
//
//go:debug httpmuxgo121=0
package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"time"

	"parcels/platform"
)

const attempts = 2

func fetch(ctx context.Context, carrier platform.Client, query string) (cents int, err error) {
	for attempt := 1; ; attempt++ {
		err = carrier.Get(ctx, "/v2/prices?"+query, &cents)
		if err == nil || attempt == attempts || ctx.Err() != nil {
			return cents, err
		}
		slog.Warn("carrier request failed, retrying", "attempt", attempt, "err", err)
		time.Sleep(50 * time.Millisecond)
	}
}

func main() {
	platform.Init()
	connections, margin := platform.Int("CARRIER_MAX_CONNS"), platform.Int("MARGIN_PERCENT")
	carrier := platform.Client{
		Name: "postlink", Base: os.Getenv("CARRIER_URL"), Token: os.Getenv("CARRIER_TOKEN"),
		HTTP: &http.Client{
			Timeout:   platform.Duration("CARRIER_TIMEOUT"),
			Transport: &http.Transport{MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections},
		},
	}
	platform.Handle("GET /quote", func(w http.ResponseWriter, r *http.Request) {
		cents, err := fetch(r.Context(), carrier, r.URL.RawQuery)
		if err != nil {
			platform.Fail(w, http.StatusBadGateway, "quote failed", err)
			return
		}
		platform.Reply(w, http.StatusOK, cents*(100+margin)/100)
	})
	platform.Serve()
}
