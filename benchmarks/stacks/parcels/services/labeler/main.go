// Labeler takes booked shipments from the queue and writes their labels to the print spool.
//
//go:debug httpmuxgo121=0
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	amqp "github.com/rabbitmq/amqp091-go"

	"parcels/platform"
	"parcels/store"
)

var (
	processed = promauto.NewCounterVec(prometheus.CounterOpts{Name: "labeler_messages_total"}, []string{"result"})
	duration  = promauto.NewHistogram(prometheus.HistogramOpts{Name: "labeler_processing_seconds", Buckets: platform.Buckets})
)

func render(parcel store.Shipment) []byte {
	depot := parcel.Postcode[:2]
	return []byte(fmt.Sprintf("^XA^FO40,40^FD%s^FS^FO40,90^BC^FD%s^FS^XZ", depot, parcel.ID))
}

func handle(shipments store.Store, body []byte) error {
	defer prometheus.NewTimer(duration).ObserveDuration()
	var parcel store.Shipment
	if err := json.Unmarshal(body, &parcel); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(os.Getenv("SPOOL_DIR"), parcel.ID+".zpl"), render(parcel), 0o644); err != nil {
		return err
	}
	parcel.Status = "labelled"
	if err := shipments.Put(context.Background(), parcel); err != nil {
		return err
	}
	slog.Info("label written", "id", parcel.ID)
	return nil
}

func consume(shipments store.Store) error {
	connection, err := amqp.Dial(os.Getenv("AMQP_URL"))
	if err != nil {
		return err
	}
	defer connection.Close()
	closed := connection.NotifyClose(make(chan *amqp.Error, 1))
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	if err := channel.Qos(platform.Int("PREFETCH"), 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume("labels", "labeler", false, false, false, false, nil)
	if err != nil {
		return err
	}
	slog.Info("consuming", "queue", "labels")
	for delivery := range deliveries {
		if err := handle(shipments, delivery.Body); err != nil {
			slog.Error("label failed, requeueing", "err", err)
			processed.WithLabelValues("error").Inc()
			time.Sleep(500 * time.Millisecond)
			delivery.Nack(false, true)
			continue
		}
		processed.WithLabelValues("ok").Inc()
		delivery.Ack(false)
	}
	return fmt.Errorf("connection closed: %v", <-closed)
}

func main() {
	platform.Init()
	shipments := store.Open()
	go func() {
		for {
			slog.Error("consumer stopped, reconnecting", "err", consume(shipments))
			time.Sleep(3 * time.Second)
		}
	}()
	platform.Serve()
}
