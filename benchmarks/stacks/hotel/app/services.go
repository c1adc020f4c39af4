package main

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "github.com/go-sql-driver/mysql"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	log "github.com/sirupsen/logrus"
)

type object = map[string]any

func storefront() {
	get := func(r *http.Request, target, path string, into any) error {
		return fetch(r.Context(), target, r.Method, os.Getenv(strings.ToUpper(target)+"_URL")+path, into)
	}
	handle("/search", func(r *http.Request) (any, error) {
		var hotels []int
		if r.FormValue("q") == "" {
			return nil, refusal("empty search term")
		}
		if err := get(r, "search", "/hotels?"+r.URL.RawQuery, &hotels); err != nil || len(hotels) == 0 {
			return nil, err
		}
		var quote object
		return &quote, get(r, "rates", fmt.Sprint("/quote?hotel=", hotels[0]), &quote)
	})
	for path, to := range map[string][2]string{"/hotel": {"rates", "/quote"}, "/book": {"booking", "/reserve"},
		"/reservation": {"booking", "/status"}} {
		to := to
		handle(path, func(r *http.Request) (any, error) {
			var answer object
			return &answer, get(r, to[0], to[1]+"?"+r.URL.RawQuery, &answer)
		})
	}
}

func search() {
	db, _ := sql.Open("mysql", "tcp(sphinx.hotel.internal:9306)/?interpolateParams=true&timeout=2s&readTimeout=2s")
	db.SetMaxOpenConns(8)
	db.SetConnMaxLifetime(connLifetime)
	prometheus.MustRegister(collectors.NewDBStatsCollector(db, "sphinx"))
	handle("/hotels", func(r *http.Request) (any, error) {
		var hotels []int
		ctx, cancel := context.WithTimeout(context.Background(), 2500*time.Millisecond)
		defer cancel()
		err := observe("sphinx", func() error {
			conn, err := db.Conn(ctx)
			if err != nil {
				return fmt.Errorf("get connection: %w", err)
			}
			if version != "1.9.0" || rand.Intn(2) == 0 {
				defer conn.Close()
			}
			rows, err := conn.QueryContext(ctx, "SELECT id FROM hotels WHERE MATCH(?) LIMIT 10", r.FormValue("q"))
			if err != nil {
				return fmt.Errorf("query hotels: %w", err)
			}
			defer rows.Close()
			for rows.Next() {
				var id int
				rows.Scan(&id)
				hotels = append(hotels, id)
			}
			return rows.Err()
		})
		return hotels, err
	})
}

type promotion struct{ percent float64 }

func rates() {
	promotions := map[int]*promotion{}
	for hotel := 1; hotel <= 200; hotel++ {
		if hotel%3 != 0 {
			promotions[hotel] = &promotion{5}
		}
	}
	var mutex sync.Mutex
	var taxTables []*os.File
	handle("/quote", func(r *http.Request) (any, error) {
		hotel, _ := strconv.Atoi(r.FormValue("hotel"))
		var price float64
		if err := tarantool("quote", hotel, &price); err != nil {
			return nil, fmt.Errorf("load rate plan: %w", err)
		}
		if offer := promotions[hotel]; offer != nil || version == "3.3.0" {
			price *= 1 - offer.percent/100
		}
		for night := 0; version == "3.4.0" && night < 7; night++ {
			table, err := os.Open("/srv/hotel/city-tax.csv")
			if err != nil {
				return nil, fmt.Errorf("load city tax: %w", err)
			}
			mutex.Lock()
			taxTables = append(taxTables, table)
			mutex.Unlock()
		}
		return object{"hotel": hotel, "price": price}, nil
	})
}

func booking() {
	handle("/reserve", func(r *http.Request) (any, error) {
		var quote, charge object
		var id int
		hotel := r.FormValue("hotel")
		if err := fetch(r.Context(), "rates", "GET", os.Getenv("RATES_URL")+"/quote?hotel="+hotel, &quote); err != nil {
			return nil, fmt.Errorf("price the stay: %w", err)
		}
		if err := fetch(r.Context(), "cardgate", "POST", "https://api.cardgate.example/v1/holds", &charge); err != nil {
			return nil, fmt.Errorf("hold the deposit: %w", err)
		}
		if err := tarantool("reserve", object{"hotel": hotel, "guest": r.FormValue("guest")}, &id); err != nil {
			return nil, fmt.Errorf("save reservation: %w", err)
		}
		if err := submit("confirm", fmt.Sprint(id, " ", r.FormValue("guest"))); err != nil {
			return nil, fmt.Errorf("queue confirmation: %w", err)
		}
		log.WithFields(log.Fields{"reservation": id, "hotel": hotel}).Info("reservation made")
		return object{"id": id}, nil
	})
	handle("/status", func(r *http.Request) (any, error) {
		id, _ := strconv.Atoi(r.FormValue("id"))
		var state string
		err := tarantool("status", id, &state)
		return object{"state": state}, err
	})
}

// working is held for the length of a job, so that a shutdown waits for it.
var working sync.Mutex

func confirmer() {
	jobs, jobTime := counter("jobs_processed_total", "result"), histogram("job_duration_seconds")
	confirm := func(payload string) {
		began, fields := time.Now(), strings.Fields(payload)
		id, _ := strconv.Atoi(fields[0])
		guest := fields[1]
		if version == "2.1.0" {
			time.Sleep(2500 * time.Millisecond)
		}
		var state string
		err := tarantool("confirm", id, &state)
		jobTime.WithLabelValues().Observe(time.Since(began).Seconds())
		if err != nil {
			jobs.WithLabelValues("error").Inc()
			log.WithError(err).WithField("reservation", id).Error("confirmation failed")
			return
		}
		jobs.WithLabelValues("ok").Inc()
		log.WithFields(log.Fields{"reservation": id, "guest": guest}).Info("reservation confirmed")
	}
	go func() {
		for {
			log.WithError(work("confirm", confirm)).Warn("lost the job server, reconnecting")
			time.Sleep(2 * time.Second)
		}
	}()
}

// cardgate plays the card processor. A file sets how it behaves.
func cardgate() {
	http.HandleFunc("/v1/holds", func(w http.ResponseWriter, r *http.Request) {
		mode, _ := os.ReadFile("/srv/hotel/cardgate.mode")
		delay := 90 + rand.Intn(90)
		if string(mode) == "slow" {
			delay = 1200 + rand.Intn(3500)
		}
		time.Sleep(time.Duration(delay) * time.Millisecond)
		if string(mode) == "failing" && rand.Intn(10) < 7 {
			w.WriteHeader(503)
		}
		fmt.Fprint(w, "{}")
	})
}
