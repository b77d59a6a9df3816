package files_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
)

func ExampleLoadFolder() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, "sale.csv"), []byte("day;amount\r\n31.01.2024;10,5\r\n"), 0o600); err != nil {
		log.Fatal(err)
	}
	store := storage.NewStore(&catalog.Functions{})
	err = store.Update(context.Background(), 0, func(tx *storage.Tx) error {
		_, err := files.LoadFolder(tx, dir, nil, files.Options{}, nil)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, column := range store.Snapshot().Tables()[0].Schema().Columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// day date
	// amount double precision
}
