// Package dbgen makes TPC-H's reference rows. Any range of a table's rows can be made on its own.
package dbgen

const (
	modulus    = 1<<31 - 1
	multiplier = 16807
)

// stream is the state of a Lehmer generator.
type stream uint64

// times multiplies modulo 2³¹ − 1, in which 2³¹ is 1.
func (s stream) times(factor stream) stream {
	s *= factor
	s = s&modulus + s>>31
	if s >= modulus {
		s -= modulus
	}
	return s
}

// stride returns the factor that advances a stream by that many steps.
func stride(steps int64) stream {
	result := stream(1)
	for square := stream(multiplier); steps > 0; steps >>= 1 {
		if steps&1 != 0 {
			result = result.times(square)
		}
		square = square.times(square)
	}
	return result
}

// share maps the state to a number between 0 and 1.
func (s stream) share() float64 { return float64(int64(s)) / modulus }

// fraction steps the stream and returns its share.
func (s *stream) fraction() float64 {
	*s = s.times(multiplier)
	return s.share()
}

// uniform draws from lo to hi. Over wide ranges the reference data depends on float64's rounding.
func (s *stream) uniform(lo, hi int64) int64 {
	return lo + int64(s.fraction()*float64(hi-lo+1))
}

// index draws from 0 to n-1. It equals uniform for n below a million, and needs no division.
func (s *stream) index(n int) int {
	*s = s.times(multiplier)
	return int(uint64(*s) * uint64(n) / modulus)
}

// rowStreams gives each row of a column its own stream. A row uses up a fixed number of steps, drawn or not.
type rowStreams struct{ state, stride stream }

// streamsFrom starts at a row, counted from 0.
func streamsFrom(row int64, seed stream, steps int64) rowStreams {
	return rowStreams{state: seed.times(stride(row * steps)), stride: stride(steps)}
}

func (r *rowStreams) next() stream {
	s := r.state
	r.state = s.times(r.stride)
	return s
}
