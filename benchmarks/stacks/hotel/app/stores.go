// Small clients for Tarantool's and Gearman's binary protocols, and an exporter of both servers' own counters.
package main

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var order = binary.BigEndian

func dial(setting string) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", os.Getenv(setting), 2*time.Second)
	if err == nil {
		conn.SetDeadline(time.Now().Add(2 * time.Second))
	}
	return conn, err
}

func pack(text string) string { return "\xd9" + string([]byte{byte(len(text))}) + text }

func unpack(data []byte) string {
	switch data[0] {
	case 0xd9:
		return string(data[2 : 2+int(data[1])])
	case 0xda:
		return string(data[3 : 3+order.Uint16(data[1:])])
	}
	return string(data[1 : 1+data[0]&31])
}

// exchange sends one request. Tarantool 2.6 answers with a header of fixed width.
func exchange(conn net.Conn, kind byte, body string) ([]byte, error) {
	request := append([]byte{0x82, 0, kind, 1, 1}, body...)
	conn.Write(append(order.AppendUint32([]byte{0xce}, uint32(len(request))), request...))
	size := make([]byte, 5)
	if _, err := io.ReadFull(conn, size); err != nil {
		return nil, err
	}
	answer := make([]byte, order.Uint32(size[1:]))
	if _, err := io.ReadFull(conn, answer); err != nil {
		return nil, err
	}
	if code := order.Uint32(answer[3:]); code != 0 {
		return nil, fmt.Errorf("%s (0x%x)", unpack(answer[25:]), code&0x7fff)
	}
	return answer[23:], nil
}

// tarantool calls a stored function that takes and returns JSON.
func tarantool(function string, argument, into any) error {
	return observe("tarantool", func() error {
		conn, err := dial("TARANTOOL")
		if err != nil {
			return err
		}
		defer conn.Close()
		greeting := make([]byte, 128)
		if _, err := io.ReadFull(conn, greeting); err != nil {
			return err
		}
		salt, _ := base64.StdEncoding.DecodeString(string(greeting[64:108]))
		once := sha1.Sum([]byte(os.Getenv("DB_PASSWORD")))
		twice := sha1.Sum(once[:])
		scramble := sha1.Sum(append(salt[:20], twice[:]...))
		for i := range scramble {
			scramble[i] ^= once[i]
		}
		login := "\x82\x23" + pack(os.Getenv("DB_USER")) + "\x21\x92" + pack("chap-sha1") + pack(string(scramble[:]))
		if _, err := exchange(conn, 7, login); err != nil {
			return err
		}
		encoded, _ := json.Marshal(argument)
		answer, err := exchange(conn, 10, "\x82\x22"+pack(function)+"\x21\x91"+pack(string(encoded)))
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(unpack(answer[7:])), into)
	})
}

const (
	canDo        = 1
	preSleep     = 4
	submitJobBg  = 18
	jobCreated   = 8
	grabJob      = 9
	noJob        = 10
	jobAssign    = 11
	workComplete = 13
)

func send(conn net.Conn, kind uint32, arguments ...string) {
	body := strings.Join(arguments, "\x00")
	conn.Write(append(order.AppendUint32(order.AppendUint32([]byte("\x00REQ"), kind), uint32(len(body))), body...))
}

func receive(conn net.Conn) (uint32, []byte, error) {
	header := make([]byte, 12)
	if _, err := io.ReadFull(conn, header); err != nil {
		return 0, nil, err
	}
	body := make([]byte, order.Uint32(header[8:]))
	_, err := io.ReadFull(conn, body)
	return order.Uint32(header[4:]), body, err
}

func submit(function, payload string) error {
	return observe("gearmand", func() error {
		conn, err := dial("GEARMAND")
		if err != nil {
			return err
		}
		defer conn.Close()
		send(conn, submitJobBg, function, "", payload)
		kind, body, err := receive(conn)
		if err == nil && kind != jobCreated {
			return errors.New(strings.ReplaceAll(string(body), "\x00", ": "))
		}
		return err
	})
}

// work runs jobs until the connection fails.
func work(function string, run func(string)) error {
	conn, err := dial("GEARMAND")
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetDeadline(time.Time{})
	send(conn, canDo, function)
	send(conn, grabJob)
	for {
		kind, body, err := receive(conn)
		if err != nil {
			return err
		}
		if kind == noJob {
			send(conn, preSleep)
			continue
		}
		if kind == jobAssign {
			parts := bytes.SplitN(body, []byte{0}, 3)
			working.Lock()
			run(string(parts[2]))
			send(conn, workComplete, string(parts[0]), "")
			working.Unlock()
		}
		send(conn, grabJob)
	}
}

type status struct{}

func (status) Describe(chan<- *prometheus.Desc) {}

func (status) Collect(out chan<- prometheus.Metric) {
	values := map[string]float64{}
	values["tarantool_up"], values["gearman_up"] = 0, 0
	if tarantool("stats", 0, &values) == nil {
		values["tarantool_up"] = 1
	}
	if conn, err := dial("GEARMAND"); err == nil {
		defer conn.Close()
		fmt.Fprint(conn, "status\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if lines.Text() == "." {
				values["gearman_up"] = 1
				break
			}
			var total, running, workers float64
			fmt.Sscanf(lines.Text(), "confirm %f %f %f", &total, &running, &workers)
			values["gearman_jobs_waiting"] += total - running
			values["gearman_jobs_running"] += running
			values["gearman_workers"] += workers
		}
	}
	for name, value := range values {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, "", nil, nil), prometheus.UntypedValue, value)
	}
}

func statusExporter() { prometheus.MustRegister(status{}) }
