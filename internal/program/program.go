// Package program speaks JSON lines with another program, over its standard streams.
package program

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// Program answers each line that it is sent with one line. Requests take turns. While an answer is
// overdue, later requests are left unanswered without being sent.
type Program struct {
	// role is the setting that started it, such as "estimator".
	role, name string
	timeout    time.Duration
	command    *exec.Cmd
	input      io.WriteCloser
	// replies is closed when the program's output ends, and ended once it has exited.
	replies chan string
	ended   chan struct{}
	exit    error
	log     tail

	turn chan struct{}
	// overdue is set while the last request's reply has not been read, and late if that timed out.
	overdue, late bool
}

const (
	defaultTimeout = 30 * time.Second
	// grace is how long a program has to exit once its input or output is closed.
	grace        = time.Second
	longestReply = 64 << 20
)

// Start runs a program, without a shell. It waits for each reply for timeout, or 30 s if that is 0.
func Start(role string, timeout time.Duration, program string, args ...string) (*Program, error) {
	p := &Program{
		role: role, name: strings.Join(append([]string{program}, args...), " "), timeout: cmp.Or(timeout, defaultTimeout),
		command: exec.Command(program, args...), replies: make(chan string, 1), ended: make(chan struct{}), turn: make(chan struct{}, 1),
	}
	// With pipes of our own, Wait returns only once all the output has been read.
	output, written := io.Pipe()
	p.command.Stdout, p.command.Stderr, p.command.WaitDelay = written, &p.log, grace
	var err error
	p.input, err = p.command.StdinPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, &types.Error{State: types.IOError, Message: fmt.Sprintf("cannot start the %s process %q: %v", role, p.name, err), Cause: err}
	}
	go p.read(output)
	go func() {
		p.exit = p.command.Wait()
		_ = written.Close()
		close(p.ended)
	}()
	return p, nil
}

func (p *Program) read(output *io.PipeReader) {
	defer close(p.replies)
	defer func() { _ = output.Close() }()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, longestReply)
	for lines.Scan() {
		if line := strings.TrimSpace(lines.Text()); line != "" {
			select {
			case p.replies <- line:
			default:
				// The line that is waiting was not asked for either, and will be reported.
			}
		}
	}
}

// Running reports whether the program has yet to exit.
func (p *Program) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Close ends the program's input, and kills it if it does not exit within a second.
func (p *Program) Close() {
	_ = p.input.Close()
	select {
	case <-p.ended:
	case <-time.After(grace):
		_ = p.command.Process.Kill()
		<-p.ended
	}
}

// Ask sends a request, and decodes the reply. It reports false if none came in time. A reply that is
// not valid stops the program, with an error that says what was wanted.
func Ask[Request, Reply any](ctx context.Context, p *Program, request Request, reply *Reply, valid func() bool, wanted string) (answered bool, err error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return false, parallel.Canceled(ctx)
	}
	if !p.Running() {
		return false, p.death()
	}
	if p.overdue {
		// The reply to a canceled request is worth waiting out, but not one that has had its time.
		if _, err := p.await(ctx); err != nil || p.overdue {
			return false, err
		}
	}
	p.overdue = true
	go func() {
		encoder := json.NewEncoder(p.input)
		encoder.SetEscapeHTML(false)
		// A write fails only if the program has died, which await reports.
		_ = encoder.Encode(request)
	}()
	line, err := p.await(ctx)
	if err != nil || p.overdue {
		return false, err
	}

	var refusal struct{ Error string }
	if json.Unmarshal([]byte(line), &refusal) == nil && refusal.Error != "" {
		return false, types.Errorf(types.IOError, "the %s process %q reported an error: %s", p.role, p.name, refusal.Error)
	}
	if json.Unmarshal([]byte(line), reply) != nil || !valid() {
		// Its later lines could be taken for the replies to other requests.
		p.Close()
		wrong := types.Errorf(types.BadFileFormat, "the %s process %q was stopped: it printed %.200q, not %s", p.role, p.name, line, wanted)
		wrong.Hint = "print anything else to standard error"
		return false, wrong
	}
	return true, nil
}

// await returns the next reply, or leaves it overdue.
func (p *Program) await(ctx context.Context) (string, error) {
	if p.late && len(p.replies) == 0 && p.Running() {
		return "", nil
	}
	select {
	case line, open := <-p.replies:
		if !open {
			return "", p.death()
		}
		p.overdue, p.late = false, false
		return line, nil
	case <-time.After(p.timeout):
		p.late = true
		return "", nil
	case <-ctx.Done():
		return "", parallel.Canceled(ctx)
	}
}

func (p *Program) death() error {
	p.Close()
	err := types.Errorf(types.IOError, "the %s process %q has died (%s)", p.role, p.name, p.command.ProcessState)
	if last := p.log.String(); last != "" {
		err.Message += ": " + last
	}
	err.Cause, err.Hint = p.exit, "set the "+p.role+" again to restart it"
	return err
}

// tail keeps the end of what is written to it.
type tail struct {
	mutex sync.Mutex
	text  []byte
}

func (t *tail) Write(text []byte) (int, error) {
	const kept = 1000
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, text...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(text), nil
}

func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(string(t.text)), "")
}
