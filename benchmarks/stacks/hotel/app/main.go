// The hotel group's services. One program plays them all, chosen by the name it is started under.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	log "github.com/sirupsen/logrus"
)

const soReusePort = 15
const connLifetime = 8 * time.Second

var (
	version   = os.Getenv("VERSION")
	buckets   = []float64{.01, .05, .25, 1, 2.5}
	served    = counter("http_requests_total", "handler", "code")
	serveTime = histogram("http_request_duration_seconds", "handler")
	called    = counter("client_requests_total", "target", "result")
	callTime  = histogram("client_request_duration_seconds", "target")
	inFlight  = promauto.NewGauge(prometheus.GaugeOpts{Name: "http_requests_in_flight"})
	client    = &http.Client{}
)

func counter(name string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Name: name}, labels)
}

func histogram(name string, labels ...string) *prometheus.HistogramVec {
	return promauto.NewHistogramVec(prometheus.HistogramOpts{Name: name, Buckets: buckets}, labels)
}

// observe times one call to a dependency.
func observe(target string, call func() error) error {
	began, result := time.Now(), "ok"
	err := call()
	if err != nil {
		result = "error"
	}
	called.WithLabelValues(target, result).Inc()
	callTime.WithLabelValues(target).Observe(time.Since(began).Seconds())
	return err
}

func fetch(ctx context.Context, target, method, url string, into any) error {
	return observe(target, func() error {
		request, _ := http.NewRequestWithContext(ctx, method, url, nil)
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != 200 {
			io.Copy(io.Discard, response.Body)
			return fmt.Errorf("%s %s: unexpected status %s", method, url, response.Status)
		}
		return json.NewDecoder(response.Body).Decode(into)
	})
}

// refusal is the guest's mistake, not ours.
type refusal string

func (r refusal) Error() string { return string(r) }

func handle(path string, handler func(*http.Request) (any, error)) {
	http.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		began, code := time.Now(), 500
		inFlight.Inc()
		defer func() {
			inFlight.Dec()
			served.WithLabelValues(path, strconv.Itoa(code)).Inc()
			serveTime.WithLabelValues(path).Observe(time.Since(began).Seconds())
		}()
		body, err := handler(r)
		entry := log.WithFields(log.Fields{"path": path, "took": time.Since(began).Round(time.Millisecond)})
		if _, mistake := err.(refusal); mistake {
			code = 400
			entry.WithError(err).Warn("request rejected")
		} else if err != nil {
			entry.WithError(err).Error("request failed")
		} else {
			code = 200
		}
		w.WriteHeader(code)
		json.NewEncoder(w).Encode(body)
	})
}

func main() {
	name := filepath.Base(os.Args[0])
	log.SetFormatter(&log.TextFormatter{DisableColors: true, FullTimestamp: true})
	client.Timeout, _ = time.ParseDuration(os.Getenv("HTTP_TIMEOUT"))
	go func() {
		for range time.Tick(connLifetime) {
			client.CloseIdleConnections()
		}
	}()
	log.WithField("version", version).Info("starting " + name)
	map[string]func(){"storefront": storefront, "search": search, "rates": rates, "booking": booking,
		"confirmer": confirmer, "statusexporter": statusExporter, "cardgate": cardgate}[name]()
	http.Handle("/metrics", promhttp.HandlerFor(prometheus.DefaultGatherer, promhttp.HandlerOpts{DisableCompression: true}))

	// The old and the new process share the port during a deploy.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, soReusePort, 1) })
	}}
	listener, err := config.Listen(context.Background(), "tcp", os.Getenv("LISTEN"))
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{}
	if cert := os.Getenv("CERT"); cert != "" {
		go server.ServeTLS(listener, cert, strings.Replace(cert, ".crt", ".key", 1))
	} else {
		go server.Serve(listener)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	<-stop
	log.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	server.Shutdown(ctx)
	working.Lock()
}
