package collide_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"collide"
)

var (
	ctx     = context.Background()
	address string // Of a daemon for the tests that leave it running.
)

func TestMain(m *testing.M) {
	shared := &daemon{address: "127.0.0.1:0"}
	shared.start()
	address = shared.address
	status := m.Run()
	shared.stop(syscall.SIGKILL)
	os.Exit(status)
}

type daemon struct {
	address    string
	flags, env []string
	process    *exec.Cmd
}

func startDaemon(t *testing.T, flags ...string) *daemon {
	d := &daemon{address: socketIn(t), flags: flags}
	d.start()
	t.Cleanup(func() { d.stop(syscall.SIGKILL) })
	return d
}

// A test's own directory has its name in it, and so can be too long for a socket.
func socketIn(t *testing.T) string {
	directory := must(os.MkdirTemp("", "collide"))
	t.Cleanup(func() { os.RemoveAll(directory) })
	return "unix:" + filepath.Join(directory, "socket")
}

func (d *daemon) start() {
	directory := os.Getenv("COLLIDE_BIN")
	if directory == "" {
		directory = "../../build/bin"
	}
	flags := append([]string{"--listen", d.address, "--workers", "1"}, d.flags...)
	d.process = exec.Command(filepath.Join(directory, "collided"), flags...)
	d.process.Env = append([]string{}, d.env...)
	d.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stderr := must(d.process.StderrPipe())
	check(d.process.Start())
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, listener, found := strings.Cut(lines.Text(), "listening on "); found {
			d.address = listener
			go io.Copy(io.Discard, stderr)
			return
		}
		said = append(said, lines.Text())
	}
	log.Panicf("the daemon did not start: %q", said)
}

func (d *daemon) stop(signal syscall.Signal) {
	if d.process != nil {
		d.process.Process.Signal(signal)
		d.process.Wait()
		d.process = nil
	}
}

func (d *daemon) restart() {
	d.stop(syscall.SIGKILL)
	d.start()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func wantCode(t *testing.T, err error, codes ...collide.Code) {
	t.Helper()
	for _, code := range codes {
		if !errors.Is(err, code) {
			t.Fatalf("got %v, want %v", err, code)
		}
	}
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %+v\nwant %+v", got, want)
	}
}

func connect(t *testing.T, address string, options *collide.Options) *collide.Client {
	client := must(collide.Connect(ctx, address, options))
	t.Cleanup(client.Disconnect)
	return client
}

func open(t *testing.T, address string, options collide.OpenOptions) *collide.Client {
	client := connect(t, address, nil)
	must(client.Open(ctx, options))
	return client
}

func at(x, y, z float64) collide.Pose {
	return collide.Pose{Position: collide.DVec3{X: x, Y: y, Z: z}}
}

func ball(id uint64, pose collide.Pose) collide.Body {
	return collide.Body{ID: id, Shape: collide.Sphere{Radius: 0.5}, Pose: pose}
}

func put(client *collide.Client, bodies ...collide.Body) *collide.TickResult {
	return must(client.Tick(ctx, &collide.Tick{Put: bodies}))
}
