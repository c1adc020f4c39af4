// Package store keeps shipments in etcd.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.etcd.io/etcd/clientv3"

	"parcels/platform"
)

const timeout = 2 * time.Second

// ErrNotFound means that no shipment has the id.
var ErrNotFound = errors.New("shipment not found")

var (
	duration = promauto.NewSummaryVec(prometheus.SummaryOpts{Name: "store_operation_duration_seconds"}, []string{"op"})
	failures = promauto.NewCounterVec(prometheus.CounterOpts{Name: "store_operation_errors_total"}, []string{"op"})
)

// Customs is declared for parcels that go abroad.
type Customs struct {
	Contents string `json:"contents"`
}

// Shipment is one parcel.
type Shipment struct {
	ID       string   `json:"id"`
	Postcode string   `json:"postcode"`
	Grams    int      `json:"grams"`
	Cents    int      `json:"cents"`
	Status   string   `json:"status"`
	Customs  *Customs `json:"customs,omitempty"`
}

// Store is a connection to etcd.
type Store struct{ client *clientv3.Client }

// Open connects to ETCD_ENDPOINT.
func Open() Store {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{os.Getenv("ETCD_ENDPOINT")}, DialTimeout: timeout})
	platform.Must("open store", err)
	return Store{client}
}

func observe(ctx context.Context, op string, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer prometheus.NewTimer(duration.WithLabelValues(op)).ObserveDuration()
	if err := call(ctx); err != nil {
		failures.WithLabelValues(op).Inc()
		return fmt.Errorf("store %s: %w", op, err)
	}
	return nil
}

// Put saves a shipment.
func (s Store) Put(ctx context.Context, shipment Shipment) error {
	value, _ := json.Marshal(shipment)
	return observe(ctx, "put", func(ctx context.Context) error {
		_, err := s.client.Put(ctx, "/shipments/"+shipment.ID, string(value))
		return err
	})
}

// Get loads a shipment.
func (s Store) Get(ctx context.Context, id string) (shipment Shipment, err error) {
	var found *clientv3.GetResponse
	err = observe(ctx, "get", func(ctx context.Context) (err error) {
		found, err = s.client.Get(ctx, "/shipments/"+id)
		return err
	})
	if err != nil {
		return shipment, err
	}
	if len(found.Kvs) == 0 {
		return shipment, ErrNotFound
	}
	err = json.Unmarshal(found.Kvs[0].Value, &shipment)
	return shipment, err
}

// List loads the first shipments in order of id.
func (s Store) List(ctx context.Context, limit int) (shipments []Shipment, err error) {
	err = observe(ctx, "list", func(ctx context.Context) error {
		found, err := s.client.Get(ctx, "/shipments/", clientv3.WithPrefix(), clientv3.WithLimit(int64(limit)))
		if err != nil {
			return err
		}
		shipments = make([]Shipment, len(found.Kvs))
		for i, pair := range found.Kvs {
			if err := json.Unmarshal(pair.Value, &shipments[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return shipments, err
}
