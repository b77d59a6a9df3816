package systems

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
)

//go:embed spark.py
var sparkProgram string

// setupLimit bounds a statement that is not being measured.
const setupLimit = 5 * time.Minute

// Spark is pyspark in local mode, on the loopback address, reading Parquet files in dir.
type Spark struct {
	process      *exec.Cmd
	requests     io.WriteCloser
	replies      *json.Decoder
	dir, release string
	steered      []string
}

// installSpark returns a conda environment that has pyspark, which it creates if need be.
func installSpark(ctx context.Context, env string) (string, error) {
	if env == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		env = filepath.Join(cache, "riffle", "spark")
	}
	if _, err := os.Stat(env); err == nil {
		return filepath.Abs(env)
	}
	create := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", env, "--channel", "conda-forge", "pyspark=4", "openjdk=17")
	create.Stdout, create.Stderr = os.Stderr, os.Stderr
	if err := create.Run(); err != nil {
		return "", fmt.Errorf("installing pyspark with micromamba: %w; or name an environment that has it with --spark-env", err)
	}
	return filepath.Abs(env)
}

// StartSpark runs the pyspark of a conda environment, which it creates if need be. An empty env stands for one in the user's cache.
func StartSpark(ctx context.Context, env string, threads int) (_ *Spark, err error) {
	env, err = installSpark(ctx, env)
	if err != nil {
		return nil, err
	}
	s := &Spark{}
	s.dir, err = os.MkdirTemp("", "riffle-spark")
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, env, threads); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // it is absent if Python never started
		s.Close()
		return nil, fmt.Errorf("starting Spark from %s: %w\n%s", env, err, log)
	}
	return s, nil
}

func (s *Spark) start(ctx context.Context, env string, threads int) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	process := exec.CommandContext(ctx, filepath.Join(env, "bin", "python"), "-c", sparkProgram, strconv.Itoa(threads), s.dir)
	process.Dir, process.Stderr = s.dir, log
	process.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost", "TZ=UTC",
		"PATH="+filepath.Join(env, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	if java := filepath.Join(env, "lib", "jvm"); exists(java) {
		process.Env = append(process.Env, "JAVA_HOME="+java)
	}
	s.requests, err = process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.replies = process, json.NewDecoder(replies)
	release, _, err := s.Query(ctx, "SELECT version()", setupLimit)
	if err == nil {
		s.release = "Spark " + strings.Fields(release[0][0].Text())[0]
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Version implements System.
func (s *Spark) Version() string { return s.release }

// Close implements System.
func (s *Spark) Close() {
	if s.process != nil {
		_ = s.requests.Close() // which ends its loop
		_ = s.process.Wait()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Spark) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, _, err := s.Query(ctx, statement, setupLimit); err != nil {
			return err
		}
	}
	return nil
}

// Load implements System.
func (s *Spark) Load(ctx context.Context, db *riffle.DB) error {
	// Spark remembers what it has read at a path.
	dir, err := os.MkdirTemp(s.dir, "tables")
	if err != nil {
		return err
	}
	for _, schema := range SchemasOf(db) {
		if _, err := WriteTable(ctx, db, schema, dir, ".parquet"); err != nil {
			return err
		}
	}
	return s.ReadFolder(ctx, dir)
}

// ReadFolder makes a table of each Parquet file in dir.
func (s *Spark) ReadFolder(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, isTable := strings.CutSuffix(entry.Name(), ".parquet")
		if isTable && err == nil {
			path := filepath.Join(dir, entry.Name())
			err = s.exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s USING parquet OPTIONS (path %s)", Quote(name, "`"), Quote(path, "'")))
		}
	}
	return err
}

// Steer lets an original quote names as the standard does.
func (s *Spark) Steer(ctx context.Context, settings []string, original bool) error {
	script := slices.Concat([]string{"RESET"}, settings)
	if original {
		script = append(script, "SET spark.sql.ansi.doubleQuotedIdentifiers = true")
	}
	if slices.Equal(script, s.steered) {
		return nil
	}
	s.steered = script
	return s.exec(ctx, script...)
}

// Query implements System.
func (s *Spark) Query(_ context.Context, text string, limit time.Duration) ([][]types.Value, time.Duration, error) {
	request := struct {
		SQL     string  `json:"sql"`
		Seconds float64 `json:"seconds"`
	}{text, limit.Seconds()}
	var reply struct {
		Error   string
		Types   []string
		Rows    [][]*string
		Seconds float64
	}
	if err := errors.Join(json.NewEncoder(s.requests).Encode(request), s.replies.Decode(&reply)); err != nil {
		return nil, 0, fmt.Errorf("the Spark process has ended: %w", err)
	}
	if reply.Error != "" {
		return nil, 0, StateByWords(errors.New("Spark: "+reply.Error), map[types.State][]string{
			types.QueryCanceled:        {"cancelled"},
			types.NumericOutOfRange:    {"_OVERFLOW", "OUT_OF_RANGE"},
			types.DivisionByZero:       {"_BY_ZERO"},
			types.CardinalityViolation: {"ore than one row"},
		})
	}
	rows := make([][]types.Value, len(reply.Rows))
	for i, cells := range reply.Rows {
		rows[i] = make([]types.Value, len(cells))
		for j, cell := range cells {
			if cell == nil {
				continue
			}
			var err error
			rows[i][j], err = types.Parse(*cell, sparkType(reply.Types[j]))
			if err != nil {
				return nil, 0, err
			}
		}
	}
	return rows, time.Duration(reply.Seconds * float64(time.Second)), nil
}

func sparkType(name string) types.Type {
	t, known := map[string]types.Type{
		"boolean": types.Bool, "byte": types.Int64, "short": types.Int64, "integer": types.Int64, "long": types.Int64, "decimal": types.Numeric,
		"float": types.Float32, "double": types.Float64, "binary": types.Bytes, "date": types.Date, "timestamp": types.TimestampTZ, "timestamp_ntz": types.Timestamp,
	}[name]
	if !known {
		return types.Text
	}
	return t
}
