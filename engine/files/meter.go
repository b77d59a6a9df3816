package files

// meter reports progress in bytes of files.
type meter struct {
	progress    Progress
	done, total int64
}

func newMeter(progress Progress, from system, files []listed) *meter {
	m := &meter{progress: progress}
	for _, file := range files {
		// A file that cannot be examined fails when it is opened.
		if info, err := from.stat(file.path); err == nil {
			m.total += info.Size()
		}
	}
	return m
}

// start returns the function that counts a table's bytes.
func (m *meter) start(table string) func(bytes int64) {
	return func(bytes int64) {
		m.done = min(m.done+bytes, m.total)
		if m.progress != nil {
			m.progress(table, m.done, m.total)
		}
	}
}
