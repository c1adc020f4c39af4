// Package platform holds what every service shares: settings, logging and instrumented HTTP.
package platform

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Buckets are the latency buckets of all services, in seconds.
var Buckets = []float64{.01, .05, .25, .5, 1, 2.5}

var (
	requests = promauto.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total"}, []string{"handler", "code"})
	duration = promauto.NewHistogramVec(
		prometheus.HistogramOpts{Name: "http_request_duration_seconds", Buckets: Buckets}, []string{"handler"})
	inFlight = promauto.NewGaugeVec(prometheus.GaugeOpts{Name: "http_requests_in_flight"}, nil)
	outgoing = promauto.NewCounterVec(prometheus.CounterOpts{Name: "http_client_requests_total"}, []string{"client", "code"})
	waited   = promauto.NewHistogramVec(
		prometheus.HistogramOpts{Name: "http_client_request_duration_seconds", Buckets: Buckets}, []string{"client"})
)

// Init sets up logging and publishes the version. The log collector adds the time.
func Init() {
	dropTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{ReplaceAttr: dropTime})))
	version := os.Getenv("IMAGE_TAG")
	promauto.NewGauge(prometheus.GaugeOpts{Name: "build_info", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	slog.Info("starting", "version", version)
}

// Must ends the process if a start-up step failed.
func Must(step string, err error) {
	if err != nil {
		slog.Error(step, "err", err)
		os.Exit(1)
	}
}

// Duration reads a required setting.
func Duration(name string) time.Duration {
	value, err := time.ParseDuration(os.Getenv(name))
	Must("read "+name, err)
	return value
}

// Int reads a required setting.
func Int(name string) int {
	value, err := strconv.Atoi(os.Getenv(name))
	Must("read "+name, err)
	return value
}

// Handle registers an instrumented route.
func Handle(pattern string, handler http.HandlerFunc) {
	_, path, _ := strings.Cut(pattern, " ")
	labels := prometheus.Labels{"handler": path}
	http.Handle(pattern, promhttp.InstrumentHandlerInFlight(inFlight.WithLabelValues(),
		promhttp.InstrumentHandlerDuration(duration.MustCurryWith(labels),
			promhttp.InstrumentHandlerCounter(requests.MustCurryWith(labels), handler))))
}

// Serve runs until SIGTERM, then finishes the requests in flight.
func Serve() {
	http.Handle("GET /metrics", promhttp.Handler())
	http.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{
		Addr:     os.Getenv("LISTEN_ADDR"),
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
	}
	stop, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	go func() {
		if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
			Must("listen", err)
		}
	}()
	slog.Info("listening", "addr", server.Addr)
	<-stop.Done()
	slog.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	server.Shutdown(ctx)
}

// Reply writes a JSON answer.
func Reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	json.NewEncoder(w).Encode(body)
}

// Fail logs an error and answers with the code.
func Fail(w http.ResponseWriter, code int, message string, err error) {
	slog.Error(message, "err", err)
	Reply(w, code, map[string]string{"error": http.StatusText(code)})
}

// Client calls one JSON API.
type Client struct {
	Name, Base, Token string
	HTTP              *http.Client
}

// Get decodes the answer into out.
func (c Client) Get(ctx context.Context, path string, out any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Base+path, nil)
	if err != nil {
		return err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	defer prometheus.NewTimer(waited.WithLabelValues(c.Name)).ObserveDuration()
	response, err := c.HTTP.Do(request)
	if err != nil {
		outgoing.WithLabelValues(c.Name, "error").Inc()
		return err
	}
	defer response.Body.Close()
	outgoing.WithLabelValues(c.Name, strconv.Itoa(response.StatusCode)).Inc()
	if response.StatusCode != http.StatusOK {
		io.Copy(io.Discard, response.Body)
		return fmt.Errorf("GET %s%s: unexpected status %s", c.Base, request.URL.Path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(out)
}
