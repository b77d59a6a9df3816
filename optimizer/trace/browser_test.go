package trace_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/riffle/riffle/optimizer/trace"
)

// browser drives Chromium over the DevTools protocol, so that keys, clicks and reloads are real ones.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int
	// address is that of the open page, without a fragment.
	address string
}

type params = map[string]any

func findChromium(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("a child process cannot inherit the pipes")
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("chromium is required in CI")
	}
	t.Skip("chromium is not installed")
	return ""
}

// browse opens a page in a new browser, and fails the test on any error in its script.
func browse(t *testing.T, page trace.Page) *browser {
	chromium := findChromium(t)
	dir := t.TempDir()
	var text bytes.Buffer
	require.NoError(t, page.WriteHTML(&text))
	path := filepath.Join(dir, "trace.html")
	require.NoError(t, os.WriteFile(path, text.Bytes(), 0o644))

	b := launch(t, chromium, filepath.Join(dir, "profile"))
	b.address = "file://" + path
	target := b.call("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).Get("sessionId").Str
	b.call("Runtime.enable", nil)
	b.resize(1400, 860)
	b.open("")
	return b
}

func launch(t *testing.T, chromium, profile string) *browser {
	theirInput, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirOutput, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(3*time.Minute)))

	// No name resolves, so nothing leaves the machine.
	process := exec.Command(chromium, "--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		// The sandbox does not work for root, which CI may be.
		process.Args = append(process.Args, "--no-sandbox")
	}
	process.ExtraFiles = []*os.File{theirInput, theirOutput}
	// With this, Wait also waits for its child processes, which write to the profile.
	process.Stderr = &bytes.Buffer{}
	process.WaitDelay = 10 * time.Second
	require.NoError(t, process.Start())
	require.NoError(t, theirInput.Close())
	require.NoError(t, theirOutput.Close())
	t.Cleanup(func() {
		// It exits when its input ends.
		_ = commands.Close()
		timer := time.AfterFunc(20*time.Second, func() { _ = process.Process.Kill() })
		_ = process.Wait()
		timer.Stop()
		_ = replies.Close()
	})
	return &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
}

func (b *browser) call(method string, with params) gjson.Result {
	b.t.Helper()
	b.sent++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.sent, method, with, b.session})
	require.NoError(b.t, err)
	_, err = b.commands.Write(append(command, 0))
	require.NoError(b.t, err)
	for {
		text, err := b.replies.ReadString(0)
		require.NoError(b.t, err)
		reply := gjson.Parse(text[:len(text)-1])
		require.NotEqual(b.t, "Runtime.exceptionThrown", reply.Get("method").Str, text)
		if reply.Get("id").Int() == int64(b.sent) {
			require.False(b.t, reply.Get("error").Exists(), text)
			return reply.Get("result")
		}
	}
}

// helpers are in scope for the expressions that tests evaluate.
const helpers = `
const all = selector => [...document.querySelectorAll(selector)];
const one = (selector, text = "") => all(selector).find(element => element.textContent.includes(text));
const rect = element => element.getBoundingClientRect();
const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
// place returns where some text within an element is drawn.
const place = (element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(text));
  const range = new Range(), at = walker.currentNode.data.indexOf(text);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + text.length);
  return rect(range);
};`

// eval returns the value of a JavaScript expression, in which each %s stands for an argument as JSON.
func (b *browser) eval(expression string, args ...any) gjson.Result {
	b.t.Helper()
	encoded := make([]any, len(args))
	for i, arg := range args {
		text, err := json.Marshal(arg)
		require.NoError(b.t, err)
		encoded[i] = text
	}
	script := "{" + helpers + fmt.Sprintf(expression, encoded...) + "}"
	result := b.call("Runtime.evaluate", params{"expression": script, "returnByValue": true, "awaitPromise": true})
	require.False(b.t, result.Get("exceptionDetails").Exists(), "%s: %s", expression, result.Get("result.description"))
	return result.Get("result.value")
}

func (b *browser) waitFor(expression string, args ...any) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !b.eval(expression, args...).Bool(); {
		require.True(b.t, time.Now().Before(deadline), "waiting for %s", expression)
		time.Sleep(20 * time.Millisecond)
	}
}

// settle waits until the page has handled its events, and its address holds its state.
func (b *browser) settle() {
	b.t.Helper()
	b.eval(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
	b.waitFor(`location.hash === formatAddress(shown.tab, views[shown.tab].state())`)
}

// open loads the page afresh, as a link from elsewhere does.
func (b *browser) open(fragment string) {
	b.t.Helper()
	b.call("Page.navigate", params{"url": "about:blank"})
	b.call("Page.navigate", params{"url": b.address + fragment})
	b.waitFor(`document.readyState === "complete" && !!one("main aside")`)
	b.settle()
}

func (b *browser) reload() {
	b.t.Helper()
	b.eval(`window.stale = true`)
	b.call("Page.reload", nil)
	b.waitFor(`!window.stale && document.readyState === "complete"`)
	b.settle()
}

func (b *browser) back() {
	b.t.Helper()
	b.eval(`new Promise(done => { addEventListener("hashchange", () => done()); history.back() })`)
	b.settle()
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// click uses the mouse on the first element that matches a selector and holds some text.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	at := b.eval(`const element = one(%s, %s);
		element.scrollIntoView({ block: "nearest", inline: "nearest" });
		element.getClientRects()[0].toJSON()`, selector, text)
	x := at.Get("x").Num + at.Get("width").Num/2
	y := at.Get("y").Num + at.Get("height").Num/2
	b.settle()
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
	b.settle()
}

func (b *browser) press(key string) {
	b.t.Helper()
	code := map[string]int{"Tab": 9, "End": 35, "ArrowDown": 40}[key]
	for _, kind := range []string{"rawKeyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", params{"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code})
	}
}

func (b *browser) search(words string) {
	b.t.Helper()
	b.eval(`one("input").focus(); one("input").select()`)
	b.call("Input.insertText", params{"text": words})
	b.settle()
}

// texts returns the text of each element that matches a selector.
func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return stringsOf(b.eval(`all(%s).map(element => element.textContent)`, selector))
}

// text returns the text of the first one, with white space as it is drawn.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(`one(%s).innerText`, selector).Str
}

func stringsOf(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}
