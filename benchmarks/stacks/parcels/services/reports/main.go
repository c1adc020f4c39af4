// Reports compares what was charged with today's prices, on a schedule and on request.
//
//go:debug httpmuxgo121=0
package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"parcels/platform"
	"parcels/store"
)

var (
	rows    = promauto.NewCounterVec(prometheus.CounterOpts{Name: "reports_rows_total"}, []string{"result"})
	running = promauto.NewGauge(prometheus.GaugeOpts{Name: "reports_jobs_running"})
)

type jobs struct {
	store store.Store
	rates platform.Client
}

func (j jobs) reprice(count, workers int) {
	running.Inc()
	defer running.Dec()
	parcels, err := j.store.List(context.Background(), min(count, 200))
	if err != nil || len(parcels) == 0 {
		slog.Warn("reprice job skipped", "err", err)
		return
	}
	slog.Info("reprice job started", "rows", count, "workers", workers)
	queue := make(chan store.Shipment)
	var group sync.WaitGroup
	for i := 0; i < workers; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for parcel := range queue {
				path := fmt.Sprintf("/quote?postcode=%s&grams=%d&day=0", parcel.Postcode, parcel.Grams)
				result := "ok"
				if j.rates.Get(context.Background(), path, new(int)) != nil {
					result = "skipped"
				}
				rows.WithLabelValues(result).Inc()
			}
		}()
	}
	for i := 0; i < count; i++ {
		queue <- parcels[i%len(parcels)]
	}
	close(queue)
	group.Wait()
	slog.Info("reprice job finished", "rows", count)
}

func main() {
	platform.Init()
	client := &http.Client{Timeout: 10 * time.Second}
	j := jobs{store.Open(), platform.Client{Name: "rates", Base: os.Getenv("RATES_URL"), HTTP: client}}
	go func() {
		for range time.Tick(30 * time.Second) {
			j.reprice(platform.Int("SAMPLE_ROWS"), 1)
		}
	}()
	platform.Handle("POST /jobs/reprice", func(w http.ResponseWriter, r *http.Request) {
		count, _ := strconv.Atoi(r.FormValue("rows"))
		workers, _ := strconv.Atoi(r.FormValue("workers"))
		go j.reprice(count, max(workers, 1))
		w.WriteHeader(http.StatusAccepted)
	})
	platform.Serve()
}
