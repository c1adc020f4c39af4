package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	amqp "github.com/rabbitmq/amqp091-go"

	"parcels/store"
)

var published = promauto.NewCounterVec(prometheus.CounterOpts{Name: "amqp_publish_total"}, []string{"result"})

type publisher struct {
	mutex      sync.Mutex
	connection *amqp.Connection
	channel    *amqp.Channel
}

func (p *publisher) open() (channel *amqp.Channel, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.connection == nil || p.connection.IsClosed() {
		if p.connection, err = amqp.Dial(os.Getenv("AMQP_URL")); err != nil {
			p.connection = nil
			return nil, fmt.Errorf("amqp dial: %w", err)
		}
	}
	if p.channel != nil && !p.channel.IsClosed() {
		return p.channel, nil
	}
	if p.channel, err = p.connection.Channel(); err != nil {
		return nil, fmt.Errorf("amqp channel: %w", err)
	}
	return p.channel, p.channel.Confirm(false)
}

func (p *publisher) send(body []byte) error {
	channel, err := p.open()
	if err != nil {
		return err
	}
	message := amqp.Publishing{Body: body, DeliveryMode: amqp.Persistent}
	confirmation, err := channel.PublishWithDeferredConfirmWithContext(context.Background(), "", "labels", false, false, message)
	if err == nil && !confirmation.Wait() {
		return errors.New("publish was not confirmed")
	}
	return err
}

func (p *publisher) publish(ctx context.Context, parcel store.Shipment) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	body, _ := json.Marshal(parcel)
	done := make(chan error, 1)
	go func() { done <- p.send(body) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = fmt.Errorf("waiting for publisher confirm: %w", ctx.Err())
	}
	if err != nil {
		published.WithLabelValues("error").Inc()
		return err
	}
	published.WithLabelValues("ok").Inc()
	return nil
}
