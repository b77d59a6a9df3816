package parquetio

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
)

// unpackIndexes fills out from a page of indexes into a dictionary: a width in bits, and then runs that are repeated
// or packed. Data has capacity to spare, which is read and ignored. The library's decoder is several times slower on
// short repeats, and allocates whatever a run claims.
func unpackIndexes(out []int32, data []byte) error {
	const group = 8
	if len(data) == 0 || data[0] > 32 {
		return errFewValues
	}
	width := int(data[0])
	for data = data[1:]; len(out) > 0; {
		header, size := binary.Uvarint(data)
		if size <= 0 {
			return errFewValues
		}
		data = data[size:]
		count := int(min(header>>1, uint64(len(out))))
		if header&1 == 0 {
			var word [4]byte
			data = data[copy(word[:], data[:(width+7)/8]):]
			value := int32(binary.LittleEndian.Uint32(word[:]))
			for i := range out[:count] {
				out[i] = value
			}
		} else {
			count = min(group*count, len(out))
			if count*width > 8*len(data) {
				return errFewValues
			}
			bitpack.Unpack(out[:count], data[:len(data)+bitpack.PaddingInt32], uint(width))
			data = data[min((count+group-1)/group*width, len(data)):]
		}
		out = out[count:]
	}
	return nil
}
