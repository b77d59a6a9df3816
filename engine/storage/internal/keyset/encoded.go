package keyset

// encodedSet holds keys of any types, as bytes that are equal when SQL says that the keys are.
type encodedSet map[string]struct{}

func (s encodedSet) add(keys Keys) int {
	duplicate := -1
	var key []byte
	for row := range keys.Len() {
		if keys.HasNull(row) {
			continue
		}
		key = encode(key[:0], keys, row)
		before := len(s)
		s[string(key)] = struct{}{}
		if len(s) == before && duplicate < 0 {
			duplicate = row
		}
	}
	return duplicate
}

func (s encodedSet) finish() Set { return s }

func (s encodedSet) Mark(keys Keys, found []bool) {
	var key []byte
	for row := range keys.Len() {
		if found[row] || keys.HasNull(row) {
			continue
		}
		key = encode(key[:0], keys, row)
		_, found[row] = s[string(key)]
	}
}

func encode(key []byte, keys Keys, row int) []byte {
	for _, column := range keys {
		key = column.Type().Canonical(column.Value(row)).AppendKey(key)
	}
	return key
}
