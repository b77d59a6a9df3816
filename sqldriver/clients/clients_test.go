package clients

import (
	"database/sql"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/pgtest"
	_ "github.com/riffle/riffle/sqldriver"
)

const shop = `
CREATE TABLE users (id bigint PRIMARY KEY, name text NOT NULL, email text, age int, active boolean NOT NULL, token uuid NOT NULL,
	avatar bytea, born date, created_at timestamptz NOT NULL, deleted_at timestamptz);
CREATE TABLE orders (id bigint PRIMARY KEY, user_id bigint REFERENCES users, total decimal(10, 2) NOT NULL, discount decimal(4, 3),
	weight double precision NOT NULL, placed_at timestamp NOT NULL);
CREATE TABLE tags (id bigint PRIMARY KEY, name text NOT NULL);
CREATE TABLE user_tags (user_id bigint REFERENCES users, tag_id bigint REFERENCES tags, PRIMARY KEY (user_id, tag_id));
INSERT INTO users VALUES
	(1, 'ada', 'ada@example.org', 36, true, '00000000-0000-4000-8000-000000000001', '\x00ff', '1815-12-10', '2024-01-01 10:00:00.123456+00', NULL),
	(2, 'o''neil', NULL, NULL, false, '00000000-0000-4000-8000-000000000002', NULL, NULL, '2024-02-01 00:00+00', NULL),
	(3, 'grace', 'g@example.org', 85, true, '00000000-0000-4000-8000-000000000003', '\x01', '1906-12-09', '2024-03-01 12:00+02', NULL),
	(4, 'gone', NULL, 1, false, '00000000-0000-4000-8000-000000000004', NULL, NULL, '2024-04-01 00:00+00', '2024-05-01 00:00+00');
INSERT INTO orders VALUES (1, 1, 10.50, 0.125, 1.5, '2024-06-01 08:00'), (2, 1, 99.99, NULL, 0.25, '2024-06-02 00:00'),
	(3, 3, 5, NULL, 2, '2024-06-03 23:59:59.5'), (4, NULL, 0.01, 0, 0, '2024-07-01 00:00');
INSERT INTO tags VALUES (1, 'new'), (2, 'loyal');
INSERT INTO user_tags VALUES (1, 1), (1, 2), (3, 2)`

var (
	token = uuid.MustParse("00000000-0000-4000-8000-000000000003")
	march = time.Date(2024, 3, 1, 5, 0, 0, 0, time.FixedZone("", -5*3600))
	price = decimal.RequireFromString("10.5")
)

// TestMain has PostgreSQL's driver give instants in UTC, as Riffle's does.
func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

// call is one use of a client library, and returns what it read.
type call[Client any] struct {
	name string
	run  func(Client) (any, error)
}

// into runs a read that fills a variable.
func into[T any](read func(*T) error) (any, error) {
	var value T
	err := read(&value)
	return value, err
}

// agree makes each call, in order, through a client of Riffle and one of PostgreSQL.
func agree[Client any](t *testing.T, connect func(*sql.DB) Client, calls []call[Client]) {
	ours, err := sql.Open("riffle", "")
	require.NoError(t, err)
	defer func() { assert.NoError(t, ours.Close()) }()
	var clients []Client
	for _, db := range []*sql.DB{pgtest.Start(t).DB, ours} {
		_, err := db.ExecContext(t.Context(), shop)
		require.NoError(t, err)
		clients = append(clients, connect(db))
	}
	for _, call := range calls {
		t.Run(call.name, func(t *testing.T) {
			var answers []string
			for i, client := range clients {
				value, err := call.run(client)
				require.NoError(t, err, []string{"PostgreSQL", "Riffle"}[i])
				text, err := json.Marshal(value)
				require.NoError(t, err)
				answers = append(answers, string(text))
			}
			assert.NotContains(t, []string{"null", "[]", "0", "false"}, answers[0], "the call should find something")
			assert.Equal(t, answers[0], answers[1])
		})
	}
}
