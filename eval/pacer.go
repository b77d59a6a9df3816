package eval

import "github.com/riffle/riffle/vector"

// pacer asks now and then whether to stop long work.
type pacer struct {
	check func() error
	steps int
	err   error
}

// bytesPerStep is how many bytes are compared in about the time of a step, such as a search of a map.
const bytesPerStep = 64

// spend counts steps, and reports whether to go on.
func (p *pacer) spend(steps int) bool {
	p.steps += steps + 1
	if p.steps > vector.BatchRows && p.err == nil && p.check != nil {
		p.steps, p.err = 0, p.check()
	}
	return p.err == nil
}
